"""Counts are taken before a picture, wherever a source has both, and can be calibrated."""

import re

import cv2
import imagecodecs
import numpy as np
import pytest

from tests.footage.test_camera_files import FRAMES, fff, seq
from tests.support.footage import encode, film, write_folder
from vot_trackers import InputError, open_frames
from vot_trackers.cli import main
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.seeking import Seeker

PICTURES = np.pad(film(4), ((0, 0), (0, 120), (0, 160)), "edge")
COUNTS = (18_500 + 8 * PICTURES.astype(np.uint16)).astype(np.uint16)
DOUBLE = np.concatenate([0x8000 + PICTURES.astype(np.uint16), COUNTS], axis=1).astype("<u2")
PAIRS = DOUBLE.view(np.uint8).reshape(4, 384, 256, 2)


def jpeg(picture, segments):
    data = cv2.imencode(".jpg", picture)[1].tobytes()
    parts = (bytes([0xFF, marker]) + (len(part) + 2).to_bytes(2, "big") + part for marker, part in segments)
    return data[:2] + b"".join(parts) + data[2:]


def flir_segments(block):
    parts = [block[at : at + 2000] for at in range(0, len(block), 2000)]
    return [(0xE1, b"FLIR\0\1" + bytes([index, len(parts) - 1]) + part) for index, part in enumerate(parts)]


@pytest.mark.parametrize("pack", [None, lambda frame: imagecodecs.png_encode(frame.byteswap())])
def test_radiometric_jpegs_give_their_counts(tmp_path, caplog, pack):
    for index, frame in enumerate(FRAMES):
        (tmp_path / f"IR_{index}.jpg").write_bytes(jpeg(PICTURES[0], flir_segments(fff(frame, index, ">", pack=pack))))
    footage = open_frames(tmp_path)
    exposure = Seeker(footage).at(4)
    assert exposure.time == 0.16 and exposure.celsius and not footage.plain_files
    np.testing.assert_array_equal(list(footage), FRAMES, strict=True)
    np.testing.assert_array_equal(list(open_frames(tmp_path / "IR_2.jpg")), FRAMES[2:3])
    assert "the counts are 96x72 and the picture is 256x192" in caplog.text
    pictures = open_frames(tmp_path, stream=0)
    assert np.shape(list(pictures)) == (6, 192, 256) and pictures.plain_files
    (tmp_path / "IR_6.jpg").write_bytes(jpeg(PICTURES[0], flir_segments(fff(FRAMES[0]))[1:]))
    with pytest.raises(InputError, match=r"IR_6\.jpg is damaged"):
        list(open_frames(tmp_path))


def test_an_import_takes_the_picture_that_was_labelled(tmp_path):
    (data := tmp_path / "s").mkdir()
    for index, frame in enumerate(FRAMES):
        (data / f"IR_{index}.jpg").write_bytes(jpeg(PICTURES[0], flir_segments(fff(frame, index))))
    (data / "groundtruth.txt").write_text("10,10,8,8\n" * len(FRAMES))
    for words, shape in (([], (72, 96)), (["--stream", "0"], (192, 256))):
        assert main(["workspace", str(tmp_path / "w"), "--data", str(data), *words]) == 0
        assert cv2.imread(str(next((tmp_path / "w/sequences/s").glob("00000001.*")))).shape[:2] == shape


def test_a_dji_jpeg_gives_its_counts(tmp_path):
    data = COUNTS[0].astype("<u2").tobytes()
    segments = [(0xE1, b"Exif\0\0DJI\0"), (0xE3, data[:60_000]), (0xE3, data[60_000:])]
    (tmp_path / "DJI_0001_T.JPG").write_bytes(jpeg(PICTURES[0], segments))
    np.testing.assert_array_equal(list(open_frames(tmp_path)), COUNTS[:1], strict=True)


def test_a_real_radiometric_jpeg(real_data):
    (frame,) = open_frames(real_data / "cameras/IR_2412.jpg")
    assert (frame.shape, frame.min(), frame.max(), frame.sum()) == ((480, 640), 17917, 20218, 5805881680)


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
@pytest.mark.parametrize("place", [0, 1])
def test_a_videos_16_bit_stream_comes_before_its_picture(tmp_path, name, place):
    films = [(film(6), "gray", "ffv1")]
    films.insert(place, (FRAMES, "gray16le", "ffv1" if name == "a.mkv" else "rawvideo"))
    with av.open(tmp_path / name, "w") as container:
        streams = [container.add_stream(codec, 25, width=96, height=72, pix_fmt=form) for _, form, codec in films]
        for index in range(6):
            for stream, (frames, form, _) in zip(streams, films, strict=True):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frames[index], form)))
    if name == "a.avi":  # FFmpeg writes no FourCC for them, where cameras write Y16.
        data = bytearray((tmp_path / name).read_bytes())
        at = [match.end() + 20 for match in re.finditer(b"strf", data)][place]
        data[at : at + 4] = b"Y16 "
        (tmp_path / name).write_bytes(data)
    np.testing.assert_array_equal(list(open_frames(tmp_path / name)), FRAMES, strict=True)
    np.testing.assert_array_equal(Seeker(open_frames(tmp_path / name)).at(4).pixels, FRAMES[4])
    np.testing.assert_array_equal(list(open_frames(tmp_path / name, stream=1 - place)), film(6), strict=True)
    with pytest.raises(InputError, match="has the streams 0 to 1, so --stream cannot be 2"):
        open_frames(tmp_path / name, stream=2)


@pytest.mark.parametrize(("stream", "cause"), [(1, "only stream 0"), (-1, "counts from 0"), ("0", "counts from 0")])
def test_a_stream_that_is_not_there_is_refused(tmp_path, stream, cause):
    with pytest.raises(InputError, match=cause):
        list(open_frames(write_folder(tmp_path, film(2)), stream=stream))


def yuyv(pairs):
    return [av.VideoFrame.from_ndarray(frame, "yuyv422") for frame in pairs]


INFIRAY = {
    "a.nut": (lambda path: encode(path, yuyv(PAIRS), "rawvideo", "yuyv422"), None),
    "a.avi": (lambda path: encode(path, yuyv(PAIRS), "rawvideo", "yuyv422"), None),
    "uyvy.nut": (lambda path: encode(path, yuyv(PAIRS), "rawvideo", "uyvy422"), None),
    "planar.mkv": (lambda path: encode(path, yuyv(PAIRS), "ffv1", "yuv422p"), None),
    "x264.mkv": (lambda path: encode(path, yuyv(PAIRS), "libx264", "yuv422p", qp="0"), None),
    "grey.mkv": (lambda path: encode(path, DOUBLE), None),
    "a.raw": (DOUBLE.tofile, "256x384:uint16"),
    "a.yuv": (DOUBLE.tofile, "256x384:yuyv"),
    "a.npy": (lambda path: np.save(path, PAIRS), None),
    "folder": (lambda path: write_folder(path, DOUBLE), None),
}


@pytest.mark.parametrize("name", INFIRAY)
def test_an_infirays_recording_gives_its_counts_and_degrees(tmp_path, name):
    write, raw = INFIRAY[name]
    write(tmp_path / name)
    exposure = Seeker(footage := open_frames(tmp_path / name, raw)).at(2)
    np.testing.assert_allclose(exposure.celsius(exposure.pixels), COUNTS[2] / 64 - 273.15)
    np.testing.assert_array_equal(list(footage), COUNTS, strict=True)
    np.testing.assert_array_equal(list(open_frames(tmp_path / name, raw, stream=0)), PICTURES, strict=True)
    assert not footage.plain_files


def test_an_infiray_that_is_still_starting_has_no_temperature(tmp_path):
    np.concatenate([np.full_like(DOUBLE[:1], 0x8000), DOUBLE]).tofile(tmp_path / "a.raw")
    first, second, *_ = open_frames(tmp_path / "a.raw", "256x384:uint16").exposures()
    assert np.isnan(first.celsius(first.pixels)).all() and np.array_equal(second.pixels, COUNTS[0])


def test_other_upright_frames_of_that_size_stay_whole(tmp_path):
    tall = np.concatenate([COUNTS, COUNTS], axis=1)
    for index, frames in enumerate([tall, tall // 8 + 30_400]):
        np.save(tmp_path / f"{index}.npy", frames)
        np.testing.assert_array_equal(list(open_frames(tmp_path / f"{index}.npy")), frames)
    grey = np.stack([np.concatenate([PICTURES, PICTURES], axis=1), np.full(tall.shape, 128, np.uint8)], axis=-1)
    grey.tofile(tmp_path / "a.yuv")
    np.testing.assert_array_equal(list(open_frames(tmp_path / "a.yuv", "256x384:yuyv")), grey[..., 0])
    assert np.shape(list(open_frames(encode(tmp_path / "a.nut", yuyv(grey), "rawvideo", "yuyv422")))) == tall.shape
    lossy = encode(tmp_path / "a.mkv", yuyv(PAIRS), "libx264", "yuv422p")
    assert not next(open_frames(lossy).exposures()).celsius


@pytest.mark.parametrize("celsius", ["0.04,-273.15", " 4e-2, \u2212273.15", "0.04 -273.15", (0.04, -273.15)])
def test_a_gain_and_an_offset_calibrate_any_counts(tmp_path, celsius):
    (tmp_path / "a.seq").write_bytes(seq())
    for source in (tmp_path / "a.seq", write_folder(tmp_path / "b", FRAMES)):
        exposure = Seeker(open_frames(source, celsius=celsius)).at(3)
        np.testing.assert_allclose(exposure.celsius(exposure.pixels), 0.04 * FRAMES[3] - 273.15)


@pytest.mark.parametrize("celsius", ["0.04", "0,04,-273,15", "0,20", "nan,0", "a,b", 0.04])
def test_a_malformed_calibration_is_refused(tmp_path, celsius):
    with pytest.raises(InputError, match="GAIN,OFFSET"):
        open_frames(tmp_path, celsius=celsius)
