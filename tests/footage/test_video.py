"""Video files: every pixel format, dropped frames, and damage."""

import io
import struct

import cv2
import numpy as np
import pytest

from tests.support.footage import encode, film, read_until_error
from vot_trackers import InputError, open_frames
from vot_trackers.footage.ffmpeg import av

H264 = {"codec": "libx264", "pixels": "yuv420p"}


def filled(name, values):
    """A frame of this pixel format in which every sample of the first plane, or of all for RGB, is from `values`."""
    frame = av.VideoFrame(values.shape[1], values.shape[0], name)
    kind = np.dtype(f"{'>' if name.endswith('be') else '<'}{'f4' if 'f32' in name else 'u2'}")
    for index, plane in enumerate(frame.planes):
        samples = np.frombuffer(plane, kind).reshape(plane.height, -1)
        samples[:] = 300
        if index == 0 or frame.format.is_rgb:
            packed = sum(part.plane == index for part in frame.format.components)
            samples[:, : packed * values.shape[1]] = values.repeat(packed, axis=1)
    return frame


@pytest.mark.parametrize(
    "name",
    [
        *("gray10le", "gray12le", "gray14le", "gray16le", "gray16be", "yuv420p10le", "yuv420p12le"),
        *("yuv422p14le", "yuv444p16be", "gbrp12le", "gbrp16le", "gbrap16le", "rgb48le", "rgb48be", "rgba64le"),
    ],
)
def test_every_bit_of_a_deep_video_is_kept(tmp_path, name):
    frames = film(3)[:, :, :94].astype(np.uint16) + 701
    path = encode(tmp_path / "a.nut", [filled(name, frame) for frame in frames], "rawvideo", name)
    np.testing.assert_array_equal(list(open_frames(path)), frames, strict=True)


@pytest.mark.parametrize("name", ["ya16be", "rgba64be"])
def test_alpha_is_left_out(tmp_path, name):
    path = encode(tmp_path / "a.mov", [filled(name, frame) for frame in film(3, np.uint16)], "png", name)
    np.testing.assert_array_equal(list(open_frames(path)), film(3, np.uint16), strict=True)


def test_tags_need_not_be_utf_8(tmp_path):
    path = encode(tmp_path / "a.avi", film(3, np.uint16))
    assert b"Lavf" in path.read_bytes()  # the tag that names the encoder
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    np.testing.assert_array_equal(list(open_frames(path)), film(3, np.uint16), strict=True)


def test_deep_colour_comes_as_bgr(tmp_path):
    rgb = np.stack(film(3, np.uint16), axis=-1)
    path = encode(tmp_path / "a.mkv", [av.VideoFrame.from_ndarray(rgb, "rgb48le")], pixels="gbrp16le")
    np.testing.assert_array_equal(next(iter(open_frames(path))), rgb[:, :, ::-1], strict=True)


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(("name", "settings"), [("a.mp4", H264), ("a.avi", {"codec": "mpeg4", "pixels": "yuv420p"})])
def test_8_bit_video_has_opencvs_pixels_and_is_grey_if_it_has_no_colour(tmp_path, name, settings, colour):
    frames = np.stack([film(), film() // 2, ~film()], -1) if colour else film()
    capture = cv2.VideoCapture(str(encode(tmp_path / name, frames, **settings)))
    expected = np.array([capture.read()[1] for _ in frames])
    found = np.array(list(open_frames(tmp_path / name)))
    assert found.shape == frames.shape
    assert np.abs(np.atleast_3d(found.reshape(8 * 72, 96, -1)) - expected.reshape(-1, 96, 3).astype(int)).mean() < 1


@pytest.mark.parametrize("pixels", ["bgr24", "gray", "pal8"])
def test_an_uncompressed_avi_that_is_stored_bottom_up(tmp_path, pixels):
    palette = np.arange(256, dtype=np.uint8).repeat(4).reshape(256, 4)
    frames = [av.VideoFrame.from_ndarray((f, palette), "pal8") for f in film()] if pixels == "pal8" else film()
    path = encode(tmp_path / "a.avi", frames, "rawvideo", pixels, options={"flipped_raw_rgb": "0"})
    np.testing.assert_array_equal(list(open_frames(path)), film())


@pytest.mark.parametrize("name", ["a.m2ts", "a.gif", "a.flv", "a.h264", "a.mjpeg", "no ending"])
def test_other_containers(tmp_path, name):
    kinds = {"a.gif": {"codec": "gif", "pixels": "gray"}, "a.mjpeg": {"codec": "mjpeg", "pixels": "yuvj420p"}}
    path = encode(tmp_path / name, film(), form=None if "." in name else "mp4", **kinds.get(name, H264))
    assert np.abs(np.array(list(open_frames(path))) - film().astype(int)).mean() < 8


@pytest.mark.parametrize("settings", [{}, {"codec": "mjpeg", "pixels": "yuvj420p"}, {**H264, "bf": "2"}])
def test_an_avis_dropped_frames_keep_their_places(tmp_path, caplog, settings):
    times = [0, 1, 2, 5, 6, 8, *range(9, 30)]
    whole = list(open_frames(encode(tmp_path / "whole.avi", film(27), **settings)))
    assert not caplog.text
    footage = open_frames(encode(tmp_path / "a.avi", film(27), times=times, **settings))
    exposures = list(footage.exposures())
    assert [exposure.number for exposure in exposures] == list(range(30))
    assert [exposure.time for exposure in exposures] == pytest.approx(np.arange(30) / 25)
    assert "dropped" in caplog.text
    if "bf" not in settings:
        np.testing.assert_array_equal([exposures[time].pixels for time in times], whole)
        np.testing.assert_array_equal(next(footage.frames(4)), whole[2])


@pytest.mark.parametrize(("dropped", "shown"), [(0, [1, 1, 2, 3]), (3, [0, 1, 2])])
def test_an_avi_that_dropped_its_first_or_last_frame(tmp_path, caplog, dropped, shown):
    data = bytearray(encode(tmp_path / "a.avi", frames := film(4), "rawvideo", "gray").read_bytes())
    chunk = data.index(b"movi") + 4 + dropped * (8 + frames[0].size)
    data[chunk + 4 : chunk + 16] = struct.pack("<I4sI", 0, b"JUNK", frames[0].size - 8)
    struct.pack_into("<I", data, data.index(b"idx1") + 20 + 16 * dropped, 0)
    (tmp_path / "a.avi").write_bytes(data)
    np.testing.assert_array_equal(list(open_frames(tmp_path / "a.avi")), frames[shown])
    assert "dropped" in caplog.text


def test_an_avi_with_several_ticks_to_a_frame_has_dropped_none(tmp_path, caplog):
    with av.open(encode(tmp_path / "a.mp4", film(30), **H264)) as source, av.open(tmp_path / "a.avi", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        stream.time_base = source.streams.video[0].time_base
        annex_b = av.BitStreamFilterContext("h264_mp4toannexb", source.streams.video[0], stream)
        for packet in source.demux():
            for converted in annex_b.filter(packet) if packet.size else ():
                converted.stream = stream
                copy.mux(converted)
    with av.open(tmp_path / "a.avi") as container:
        assert container.streams.video[0].frames > 50
    np.testing.assert_array_equal(list(open_frames(tmp_path / "a.avi")), list(open_frames(tmp_path / "a.mp4")))
    assert not caplog.text


def test_a_varying_rate_keeps_its_times(tmp_path, caplog):
    footage = open_frames(encode(tmp_path / "a.mkv", film(5), times=[3, 4, 5, 9, 10]))
    assert [exposure.time for exposure in footage.exposures()] == pytest.approx([0, 0.04, 0.08, 0.24, 0.28])
    assert "before frame 3" in caplog.text


@pytest.mark.parametrize("second", [0, 5000, 4990, 30])  # the clock's start, in frames, after 5000
def test_times_go_on_where_the_clock_restarts(tmp_path, caplog, second):
    parts = (encode(io.BytesIO(), film(20), form="mpegts", times=range(t, t + 20), **H264) for t in (5000, second))
    (tmp_path / "a.ts").write_bytes(b"".join(part.getvalue() for part in parts))
    assert [e.time for e in open_frames(tmp_path / "a.ts").exposures()] == pytest.approx(np.arange(40) / 25)
    assert "restarts at frame 20" in caplog.text


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((1, 0, 0, 1), lambda frame: frame),
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((-1, 0, 0, -1), lambda frame: np.rot90(frame, 2)),
        ((0, 1, -1, 0), lambda frame: np.rot90(frame, -1)),
        ((0, -1, 1, 0), np.rot90),
        ((0, 1, 1, 0), np.transpose),
        ((0, -1, -1, 0), lambda frame: np.rot90(frame, 2).T),
    ],
)
def test_frames_are_turned_and_mirrored_as_a_player_shows_them(tmp_path, matrix, shown):
    path = encode(tmp_path / "a.mp4", film(2), **H264, **{"x264-params": "sar=2/1"})
    stored, data = list(open_frames(path).exposures()), bytearray(path.read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    for exposure, plain in zip(open_frames(path).exposures(), stored, strict=True):
        np.testing.assert_array_equal(exposure.pixels, shown(plain.pixels))
        assert (plain.aspect, exposure.aspect) == (2, 0.5 if b else 2)


@pytest.mark.parametrize("share", [0.55, 0.7, 0.93])
@pytest.mark.parametrize(
    ("name", "settings"),
    [("a.mkv", {}), ("a.avi", {}), ("a.mp4", {**H264, "crf": "5", "options": {"movflags": "faststart"}})],
)
def test_a_cut_video_gives_the_frames_before_the_cut(tmp_path, name, settings, share):
    path = encode(tmp_path / name, film(40), **settings)
    whole, data = list(open_frames(path)), path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    frames = read_until_error(path, "cut short at frame")
    assert len(frames) > 40 * share - 8
    np.testing.assert_array_equal(frames, whole[: len(frames)])


@pytest.mark.parametrize(
    ("name", "settings"),
    [("a.mp4", {**H264, "g": "5"}), ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p", "qmax": "2"})],
)
def test_a_hole_in_a_frame_is_an_error_that_a_later_start_avoids(tmp_path, name, settings):
    path = encode(tmp_path / name, film(20), **settings)
    with av.open(path) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux()][10]
    data = bytearray(path.read_bytes())
    data[start + size // 2 : start + size * 3 // 4] = bytes(size * 3 // 4 - size // 2)
    path.write_bytes(data)
    assert 7 < len(read_until_error(path, "damaged")) <= 10
    assert len(list(open_frames(path).frames(15))) == 5


@pytest.mark.parametrize(("number", "share"), [(0, 0.3), (7, 0.3), (7, 0.9)])
def test_a_lossless_frame_that_fails_its_checksum_is_an_error(tmp_path, number, share):
    path = encode(tmp_path / "a.mkv", film(20, np.uint16), level="3")
    with av.open(path) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux()][number]
    data = bytearray(path.read_bytes())
    data[start + int(share * size)] ^= 4
    path.write_bytes(data)
    assert len(read_until_error(path, f"damaged or cut short at frame {number}")) == number
    np.testing.assert_array_equal(list(open_frames(path).frames(12)), film(20, np.uint16)[12:])


@pytest.mark.parametrize("name", ["a.seq", "a.ravi", "a.is2", "a.ats", "a.dat", "a.mp4", "a.ptw"])
def test_a_format_that_is_not_read_is_not_called_damaged(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xed\xfe\0\0" + film(3, np.uint16).tobytes())
    with pytest.raises(InputError, match="format that vot-trackers does not read") as error:
        list(open_frames(tmp_path / name))
    assert "damaged" not in str(error.value)
