"""FLIR, CPTV, Y16 AVI and headerless files: made here, and real ones where they are at hand."""

import gzip
import io
import struct
import tempfile
from datetime import timedelta
from pathlib import Path

import cptv
import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import encode, film, read_until_error
from vot_trackers import InputError, open_frames
from vot_trackers.cli import main

FRAMES = film(6, np.uint16)
R1, B, F, O, R2 = 21106.77, 1501.0, 1.0, -5340, 0.012545  # noqa: E741
HUMIDITY, AIR = 0.5, (0.006569, 0.01262, -0.002276, -0.00667, 1.9)


def fff(frame, index=0, outer="<", inner="<", pack=None, emissivity=1.0, distance=0, window=1, magic=b"FFF\0"):
    """One block, taken at 25 frames a second, in surroundings of 20 °C."""
    camera = bytearray(0x470)
    struct.pack_into(f"{inner}H", camera, 0, 2)
    struct.pack_into(f"{inner}6f", camera, 0x20, emissivity, distance, 293.15, 293.15, 293.15, window)
    struct.pack_into(f"{inner}f", camera, 0x3C, HUMIDITY)
    struct.pack_into(f"{inner}5f", camera, 0x70, *AIR)
    struct.pack_into(f"{inner}3f", camera, 0x58, R1, B, F)
    struct.pack_into(f"{inner}if", camera, 0x308, O, R2)
    struct.pack_into(f"{inner}2I", camera, 0x384, *divmod(1_600_000_000_900 + 40 * index, 1000))
    struct.pack_into(f"{inner}H", camera, 0x464, 25)
    image = struct.pack(f"{inner}3H26x", 2, *frame.shape[::-1])
    image += pack(frame) if pack else frame.astype(f"{inner}u2").tobytes()
    header = struct.pack(f"{outer}4s16x3I32x", magic, 100, 64, 3)
    entries = (32, 160, len(camera)), (0, 0, 0), (1, 160 + len(camera), len(image))
    return header + b"".join(struct.pack(f"{outer}H10x2I12x", *entry) for entry in entries) + camera + image


def seq(frames=FRAMES, between=b"", **settings):
    return b"".join(fff(frame, index, **settings) + between for index, frame in enumerate(frames))


def recording(frames=FRAMES, times=None):
    """CPTV, by default at 8 frames a second, after a background frame."""
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "a.cptv")).open("wb") as file:
        writer = cptv.CPTVWriter(file)
        writer.background_frame = cptv.Frame(frames[0] // 2, timedelta(0), timedelta(0), 0, 0, True)
        for index, frame in enumerate(frames):
            writer.write_frame(
                cptv.Frame(frame, timedelta(seconds=times[index] if times else 50 + index / 8), timedelta(0), 20, 20)
            )
        writer.close()
        return path.read_bytes()


def y16_avi(frames=FRAMES):
    data = encode(io.BytesIO(), frames, "rawvideo", form="avi").getvalue()
    codec = data.index(b"strf") + 24
    return data[:codec] + b"Y16 " + data[codec + 4 :]


LEPTON = np.pad(FRAMES, ((0, 0), (0, 48), (0, 64)), "edge")  # CPTV's writer knows one size.
KINDS = {
    "a.seq": (seq(), FRAMES),
    "big-endian.seq": (seq(outer=">", inner=">"), FRAMES),
    "mixed.SEQ": (seq(outer=">", between=bytes(70)), FRAMES),
    "aff.seq": (seq(magic=b"AFF\0"), FRAMES),
    "a.csq": (seq(pack=imagecodecs.jpegls_encode), FRAMES),
    "png.seq": (seq(pack=lambda frame: imagecodecs.png_encode(frame.byteswap())), FRAMES),
    "a.cptv": (recording(LEPTON), LEPTON),
    "y16.avi": (y16_avi(), FRAMES),
    "a.y16": (FRAMES.tobytes(), FRAMES),
}


@pytest.mark.parametrize("name", KINDS)
def test_a_cameras_file_is_read_whole_and_from_any_frame(tmp_path, name):
    data, frames = KINDS[name]
    (tmp_path / name).write_bytes(data)
    footage = open_frames(tmp_path / name, "96x72:uint16")
    np.testing.assert_array_equal(list(footage), frames, strict=True)
    np.testing.assert_array_equal(list(footage.frames(4)), frames[4:])
    period = {"a.cptv": 0.125, "a.y16": None}.get(name, 0.04)
    assert [exposure.time for exposure in footage.exposures(4)] == pytest.approx(
        [period and n * period for n in (4, 5)]
    )


@given(name=st.sampled_from(list(KINDS)), share=st.floats(0.001, 0.995))
def test_a_cut_file_gives_the_frames_before_the_cut_and_an_error(tmp_path_factory, name, share):
    data, frames = KINDS[name]
    size = int(share * len(data)) | 1
    if b"FF\0" in data[size : size + 75]:  # Between two blocks, nothing tells a cut from the end.
        size -= 100
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(data[:size])
    found = read_until_error(path, "cut short", raw="96x72:uint16")
    assert len(found) >= 6 * share - 2
    assert np.array_equal(found, frames[: len(found)]) or not found


@given(name=st.sampled_from(["a.seq", "a.csq", "a.cptv"]), place=st.integers(0, 1400), value=st.integers(0, 255))
def test_a_wrong_byte_gives_frames_or_a_plain_error(tmp_path_factory, name, place, value):
    data = bytearray(KINDS[name][0])
    data[place] = value
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(data)
    try:
        assert len(list(open_frames(path))) >= 5
    except InputError as error:
        assert name in str(error)


def test_cptv_that_is_cut_between_two_frames(tmp_path):
    plain = gzip.decompress(recording(LEPTON))
    with gzip.open(tmp_path / "a.cptv", "wb") as file:
        file.write(plain)
        file.flush()
        data = (tmp_path / "a.cptv").read_bytes()
    (tmp_path / "a.cptv").write_bytes(data)
    assert len(read_until_error(tmp_path / "a.cptv", "cut short at frame 6")) == 6


@given(share=st.floats(0.01, 1, exclude_max=True), bit=st.integers(0, 7), from_end=st.booleans())
def test_cptv_with_a_flipped_bit_gives_no_wrong_frame(tmp_path_factory, share, bit, from_end):
    data = bytearray(KINDS["a.cptv"][0])
    data[-1 - int(share * 40) if from_end else int(share * len(data))] ^= 1 << bit
    (path := tmp_path_factory.getbasetemp() / "flipped.cptv").write_bytes(data)
    try:
        first = next(iter(open_frames(path)))
    except InputError as error:
        assert "damaged" in str(error)
    else:  # a bit that is only padding
        assert gzip.decompress(data) == gzip.decompress(KINDS["a.cptv"][0]) and np.array_equal(first, LEPTON[0])


@pytest.mark.parametrize(
    ("clock", "times", "warning"),
    [
        ([9, 9.11, 9.22, 9.33, 9.44, 9.55], [0, 0.11, 0.22, 0.33, 0.44, 0.55], ""),
        ([9, 9.11, 9.22, 10, 10.11, 10.22], [0, 0.11, 0.22, 1, 1.11, 1.22], "before frame 3"),
        ([9, 9.11, 9.12, 9.23, 9.34, 9.45], [0, 0.11, 0.12, 0.23, 0.34, 0.45], "before frame 2"),
        ([9, 9.11, 9.22, 1, 1.11, 1.22], [0, 0.11, 0.22, 0.331, 0.441, 0.551], "restarts at frame 3"),
    ],
)
def test_cptvs_uneven_times_are_kept_with_a_warning(tmp_path, caplog, clock, times, warning):
    (tmp_path / "a.cptv").write_bytes(recording(LEPTON, clock))
    assert [e.time for e in open_frames(tmp_path / "a.cptv").exposures()] == pytest.approx(times, abs=0.002)
    assert warning in caplog.text and bool(warning) == bool(caplog.text)


def test_a_flir_clock_that_restarts_goes_on(tmp_path):
    (tmp_path / "a.seq").write_bytes(seq() + seq())
    footage = open_frames(tmp_path / "a.seq")
    assert [exposure.time for exposure in footage.exposures()] == pytest.approx(np.arange(12) / 25)
    assert footage.began.isoformat() == "2020-09-13T12:26:40.900000+00:00"


@pytest.mark.parametrize(("file_header", "frame_header"), [(1024, 0), (0, 7), (3, 64)])
def test_headers_before_the_frames_are_skipped(tmp_path, file_header, frame_header):
    parts = [b"h" * frame_header + frame.tobytes() for frame in FRAMES]
    (tmp_path / "other.seq").write_bytes(b"H" * file_header + b"".join(parts))
    for index, part in enumerate(parts):
        (tmp_path / f"{index}.raw").write_bytes(b"H" * file_header + part)
    raw = f"96x72:uint16+{file_header}" + f"+{frame_header}" * bool(frame_header)
    for footage in (open_frames(tmp_path / "other.seq", raw), open_frames(tmp_path, raw)):
        np.testing.assert_array_equal(list(footage), FRAMES, strict=True)
        np.testing.assert_array_equal(list(footage.frames(4)), FRAMES[4:])
        assert footage.length == 6


@pytest.mark.parametrize(
    ("name", "head", "helps"),
    [
        *((name, b"\xed\xfe\0\0", True) for name in ("a.seq", "a.dat", "a.ptw", "a.y16")),
        *(("a.mp4", b"\xed\xfe\0\0", False), ("a.ravi", b"RIFF", False), ("a.is2", b"PK\3\4", False)),
        ("a.txt", b"1,2,3,4\n" * 40, False),
    ],
)
def test_raw_is_advised_only_where_it_can_work(tmp_path, name, head, helps):
    (tmp_path / name).write_bytes(head + FRAMES.tobytes())
    with pytest.raises(InputError) as error:
        list(open_frames(tmp_path / name))
    assert ("--raw" in str(error.value)) == helps
    if helps:
        np.testing.assert_array_equal(list(open_frames(tmp_path / name, "96x72:uint16+4")), FRAMES)


def test_a_folder_of_single_frames(tmp_path):
    for index, frame in enumerate(FRAMES):
        (tmp_path / f"frame_{index}.fff").write_bytes(fff(frame, index))
        (tmp_path / f"{index}.raw").write_bytes((frame + 1).astype(">u2").tobytes())
    np.testing.assert_array_equal(list(open_frames(tmp_path)), FRAMES)
    assert [exposure.time for exposure in open_frames(tmp_path).exposures(4)] == [0.16, 0.2]
    np.testing.assert_array_equal(list(open_frames(tmp_path, "96X72:uint16be")), FRAMES + 1, strict=True)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [(None, "--raw WxH:TYPE"), ("96x72", "such as"), ("0x5:uint8", "such as"), ("9000x9000:uint8", "limit")],
)
def test_headerless_frames_need_a_sound_form(tmp_path, raw, cause):
    (tmp_path / "a.y16").write_bytes(FRAMES.tobytes())
    with pytest.raises(InputError, match=cause):
        open_frames(tmp_path / "a.y16", raw)


@given(celsius=st.floats(-20, 300), emissivity=st.floats(0.5, 1), distance=st.floats(0, 500), window=st.floats(0.6, 1))
def test_temperatures_follow_flirs_formula(tmp_path_factory, celsius, emissivity, distance, window):
    emitted, ambient = (R1 / (R2 * (np.exp(B / (t + 273.15)) - F)) - O for t in (celsius, 20))
    water = np.sqrt(HUMIDITY * np.exp(1.5587 + 0.06939 * 20 - 0.00027816 * 20**2 + 0.00000068455 * 20**3))
    first, second = np.exp(-np.sqrt(distance) * (np.array(AIR[:2]) + np.array(AIR[2:4]) * water))
    share = emissivity * (AIR[4] * first + (1 - AIR[4]) * second) * window
    data = fff(FRAMES[0], emissivity=emissivity, distance=distance, window=window)
    (path := tmp_path_factory.getbasetemp() / "one.fff").write_bytes(data)
    counts = np.array([share * emitted + (1 - share) * ambient])
    assert next(open_frames(path).exposures()).celsius(counts) == pytest.approx([celsius], abs=1e-3)


def test_the_columns_of_a_calibrated_file_are_in_celsius(tmp_path, capsys):
    (tmp_path / "a.seq").write_bytes(seq())
    words = "--box", "10,10,16,16", "--tracker", "MOSSE", "--columns", "time,min,mean,max"
    assert main(["track", str(tmp_path / "a.seq"), *words]) == 0
    header, first, second, *_ = capsys.readouterr().out.splitlines()
    assert header.endswith("confidence,time,min_celsius,mean_celsius,max_celsius")
    inside = B / np.log(R1 / (R2 * (FRAMES[0, 10:26, 10:26] + float(O))) + F) - 273.15
    assert list(map(float, first.split(",")[7:])) == pytest.approx(
        [inside.min(), inside.mean(), inside.max()], abs=1e-3
    )
    assert second.split(",")[6] == "0.040000"


@pytest.mark.parametrize(
    ("name", "shape", "span", "total"),
    [
        ("SampleSEQ.seq", (2, 480, 640), (17220, 20817), 5489810740),
        ("SampleCSQ.csq", (8, 768, 1024), (13721, 16295), 11406887469),
        ("frame_000000.fff", (1, 512, 640), (2623, 2739), 883630591),
    ],
)
def test_real_flir_files(real_data, name, shape, span, total):
    frames = np.array(list(open_frames(real_data / "cameras" / name)))
    assert (frames.shape, (frames[0].min(), frames[0].max()), frames[0].sum()) == (shape, span, total)


def test_real_temperatures(real_data):
    exposure = next(open_frames(real_data / "cameras/SampleSEQ.seq").exposures())
    celsius = exposure.celsius(exposure.pixels)
    assert (celsius.min(), celsius.max()) == pytest.approx((18.60, 38.23), abs=0.005)


@pytest.mark.parametrize(
    ("name", "count"), [("hedgehog_v1.cptv", 100), ("lepton_160x120.y16", 30), ("y16_tag.avi", 50)]
)
def test_real_lepton_files(real_data, name, count):
    frames = list(open_frames(real_data / "cameras" / name, "160x120:uint16"))
    np.testing.assert_array_equal(frames, list(open_frames(real_data / "radiometric/hedgehog"))[:count], strict=True)


def test_real_cptv_has_its_times_and_not_its_background(real_data):
    with (path := real_data / "cameras/possum_v2_background.cptv").open("rb") as file:
        background = next(iter(cptv.CPTVReader(file))).pix
    exposures = list(open_frames(path).exposures())
    assert (len(exposures), exposures[1].time) == (160, 0.114)
    assert background.sum() + sum(exposure.pixels.sum() for exposure in exposures) == 7413280999
    assert list(open_frames(real_data / "cameras/hedgehog_v1.cptv").exposures())[90].time == 9.334302
