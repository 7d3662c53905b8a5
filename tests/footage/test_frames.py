import struct
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from tests.support.footage import box, film, write_folder, write_video
from vot_trackers import InputError, track
from vot_trackers.footage.files.images import read_image, write_image
from vot_trackers.footage.files.series import order
from vot_trackers.footage.opening import open_frames, recordings_in


def same(footage, frames):
    np.testing.assert_array_equal(np.array(list(footage)), frames, strict=True)
    np.testing.assert_array_equal(np.array(list(footage.frames(3))), frames[3:])
    assert footage.length == len(frames)


def cut(path, share=0.7):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])


@given(
    arrays.arrays(st.sampled_from([np.uint8, np.uint16]), st.sampled_from([(1, 1), (5, 7), (4, 3, 3)])),
    st.sampled_from([".png", ".PNG", ".tif"]),
)
def test_an_image_comes_back_whole(tmp_path_factory, image, suffix):
    path = tmp_path_factory.getbasetemp() / f"Linköping 100%d{suffix}"
    write_image(path, image)
    np.testing.assert_array_equal(read_image(path), image, strict=True)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_damaged_image_is_named(tmp_path, suffix, share):
    write_image(path := tmp_path / f"7{suffix}", film()[0])
    cut(path, share)
    with pytest.raises(InputError, match=f"7{suffix}.*damaged"):
        read_image(path)


@pytest.mark.parametrize("side", [9000, 30000])
def test_an_oversized_image_is_refused_from_its_header(tmp_path, side):
    data = cv2.imencode(".png", film()[0])[1].tobytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    (tmp_path / "1.png").write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match=r"limit.* 67,108,864 pixels"):
        read_image(tmp_path / "1.png")


@pytest.mark.parametrize(
    ("pattern", "first", "dtype"),
    [("{}.png", 0, np.uint8), ("cam2 IR_{}.PNG", 5, np.uint16), ("å%d{:03d}.TIFF", 995, np.float32)],
)
def test_a_folder_plays_in_natural_order_without_its_litter(tmp_path, pattern, first, dtype):
    frames = film(12, dtype)
    folder = write_folder(tmp_path / "50% [kväll]", frames, pattern, first)
    for name in ("Thumbs.db", ".DS_Store", f"._{pattern.format(first)}", "notes.txt", "preview.jpg"):
        (folder / name).write_text("litter")
    same(open_frames(folder), frames)


@pytest.mark.parametrize("other", ["1.jpg", "01.png", "1 (copy).png", "1 (2).png", "1_mask.png", "rgb_1.png"])
def test_two_series_in_one_folder_are_not_shuffled_together(tmp_path, other):
    write_image(write_folder(tmp_path, film(3), "{}.png") / other, film()[0])
    with pytest.raises(InputError, match="more than one series"):
        open_frames(tmp_path)


@pytest.mark.parametrize("odd", [film()[0, :50], film(1, np.uint16)[0]])
def test_a_frame_of_another_size_or_depth_is_named(tmp_path, odd):
    write_folder(tmp_path, [*film(2), odd])
    with pytest.raises(InputError, match=r"00000003\.png: the frames change from 96x72 uint8"):
        list(open_frames(tmp_path))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32, np.float64])
@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"byteorder": ">"}, {"bigtiff": True}])
def test_tiff_stacks(tmp_path, dtype, options):
    frames = film(8, dtype)
    tifffile.imwrite(tmp_path / "a.tif", frames, **options)
    same(open_frames(tmp_path / "a.tif"), frames)


@pytest.mark.parametrize("compression", [1, 5, 32773])  # none, LZW, PackBits
@pytest.mark.parametrize("frames", [film(), film(8, np.float32), np.stack([film(), film() // 2, ~film()], -1)])
def test_tiff_stacks_that_opencv_wrote(tmp_path, frames, compression):
    cv2.imwritemulti(str(tmp_path / "a.tif"), list(frames), [cv2.IMWRITE_TIFF_COMPRESSION, compression])
    same(open_frames(tmp_path / "a.tif"), frames)


def test_tiff_stacks_with_lzw_or_with_unlisted_pages(tmp_path):
    frames = film(8, np.uint16)
    cv2.imwritemulti(str(tmp_path / "1.tif"), list(frames), [cv2.IMWRITE_TIFF_COMPRESSION, 5])
    tifffile.imwrite(tmp_path / "2.tif", frames, imagej=True, truncate=True)
    same(open_frames(tmp_path / "1.tif"), frames)
    same(open_frames(tmp_path / "2.tif"), frames)
    with pytest.raises(InputError, match="stack of 8 pages"):
        open_frames(tmp_path)


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda f: np.repeat(f[..., None], 3, 3)])
def test_npy_stacks(tmp_path, layout):
    np.save(tmp_path / "a.npy", frames := layout(film(8, np.float32)))
    same(open_frames(tmp_path / "a.npy"), frames)


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.zeros((72, 96)), "frames x rows x columns"),
        (np.zeros((72, 96, 3)), "frames x rows x columns"),
        (np.zeros((0, 72, 96)), "no frame 0"),
        (np.zeros((2, 8, 8), complex), "integers or floats"),
        (np.array([{}, {}]), "not an array of numbers"),
    ],
)
def test_an_array_that_is_no_stack_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(InputError, match=cause):
        list(open_frames(tmp_path / "a.npy"))


@pytest.mark.parametrize("name", ["cam:1 100%d é.mkv", "latin\udce5.avi"])
def test_a_16_bit_video_is_read_whole_under_any_name(tmp_path, monkeypatch, name):
    write_video(tmp_path / name, frames := film(8, np.uint16))
    monkeypatch.chdir(tmp_path)
    same(open_frames(name), frames)
    assert open_frames(name).fps == 12


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", np.save),
        ("a.tif", tifffile.imwrite),
        ("b.tif", lambda path, frames: tifffile.imwrite(path, frames, compression="zlib")),
        ("c.tif", lambda path, frames: cv2.imwritemulti(str(path), list(frames))),
        ("a.avi", write_video),
        ("a.mp4", lambda path, frames: write_video(path, frames, "mp4v")),
    ],
)
@pytest.mark.parametrize("share", [0, 0.7])
def test_a_file_that_was_cut_short_never_passes_for_whole(tmp_path, name, write, share):
    write(tmp_path / name, film(20))
    cut(tmp_path / name, share)
    with pytest.raises(InputError, match=f"{name}.*(damaged|cut short)"):
        list(open_frames(tmp_path / name))


def test_a_wrong_source_is_explained(tmp_path):
    write_folder(tmp_path / "img", film(2))
    (tmp_path / "boxes.txt").write_text("1,2,3,4\n" * 200)
    for source, cause in [
        ("gone.mp4", "not a file or folder"),
        (".", "did you mean .*img"),
        ("img/00000001.png", "single image"),
        ("boxes.txt", "format that vot-trackers does not read"),
    ]:
        with pytest.raises(InputError, match=cause):
            open_frames(tmp_path / source)


def test_reading_frames_loads_no_heavy_library():
    code = "import sys, vot_trackers.footage.opening; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "cv2" in loaded and not {"vot", "matplotlib", "skimage", "torch", "tifffile", "av"} & set(loaded)


def named(folder, names):
    for name in names:
        (folder / f"{name}.png").touch()
    return folder


@pytest.mark.parametrize(
    "names",
    [
        ["1700000000.0", "1700000000.11", "1700000000.78", "1700000000.9", "1700000001", "1700000001.05"],
        ["t_0,05s", "t_0,1s", "t_0,15s", "t_0,9s", "t_1,0s"],
        ["0.0", "0.033", "0.1", "0.133"],
        ["cam1.8", "cam1.9", "cam1.10", "cam1.11"],
        ["clip.9", "clip.10", "clip.11"],
        ["20240101_235959_900", "20240101_235959_960", "20240102_000000_020", "20240102_000000_900"],
        ["2024-01-01T12-00-59.11", "2024-01-01T12-00-59.9", "2024-01-01T12-01-00.0", "2024-01-01T12-01-00.11"],
        ["ir_120058_000", "ir_120058_500", "ir_120059_000", "ir_120059_500"],
        ["1700000000_5000000", "1700000000_900000000", "1700000001_5000000"],
        ["ir_1700000000.9658000", "ir_1700000000.45788000", "ir_1700000000.985168000", "ir_1700000001.21298000"],
        ["12.0", "12.40000000", "12.960000000", "13.0", "13.40000000"],
        ["12_5000000", "12_900000000", "13_5000000"],
        ["120058", "120059", "120100", "120101"],
        ["part1_001", "part1_002", "part2_003", "part2_004"],
        ["640x512_0001_0", "640x512_0002_0", "640x512_0003_0"],
        ["0001_23.9C", "0002_23.11C", "0003_23.9C"],
        ["0", "10", "20", "30"],
        ["1700000000000", "1700000000033", "1700000000067", "1700000000100"],
    ],
)
def test_names_give_the_order_of_taking(tmp_path, caplog, names):
    footage = open_frames(named(tmp_path, names))
    assert [file.stem for file in footage.files] == names
    assert not footage.numbers and not caplog.text


@given(st.sets(st.integers(0, 3000), min_size=2, max_size=30).map(sorted))
def test_times_in_their_shortest_form_play_in_order(milliseconds):
    files = [Path(f"{1700000000 + time / 1000}.png") for time in [*milliseconds, 3900]]
    series = order(files[::-1])
    assert list(series.files) == files
    assert series.times[-1] == pytest.approx(3.9 - milliseconds[0] / 1000)


@given(
    start=st.integers(0, 10**9),
    step=st.integers(16, 120).map(lambda milliseconds: milliseconds * 10**6 + 123),
    seconds=st.sampled_from([7, 1700000000]),
    pattern=st.sampled_from(["image_raw_{}.{}", "{}.{:09d}", "{}_{}", "cam0_{}-{}_ir"]),
)
def test_ros_names_give_their_times(start, step, seconds, pattern):
    stamps = [divmod(seconds * 10**9 + start + index * step, 10**9) for index in range(70)]
    files = [Path(pattern.format(*stamp) + ".png") for stamp in stamps]
    series = order(files[::-1])
    assert list(series.files) == files and series.times == pytest.approx(np.arange(70) * step / 1e9)


def test_a_folder_knows_the_numbers_in_its_names(tmp_path):
    assert open_frames(named(tmp_path, ["cam2_0105", "cam2_0110", "cam2_0120"])).counters == (105, 110, 120)


def test_the_recordings_in_a_folder_are_listed_unless_it_holds_frames(tmp_path):
    write_folder(tmp_path / "c", film(2))
    tifffile.imwrite(tmp_path / "d.tif", film(8))
    for name in ("a10.mp4", "a9.cptv", "notes.txt", "cover.png"):
        (tmp_path / name).touch()
    assert [path.name for path in recordings_in(tmp_path)] == ["a9.cptv", "a10.mp4", "c", "d.tif"]
    assert recordings_in(tmp_path / "c") == recordings_in(write_folder(tmp_path, film(8))) == []


@pytest.mark.parametrize(
    ("dtype", "fill", "declared"),
    [
        (np.float32, -9999, "-9999"),
        (np.float32, np.finfo(np.float32).min, "-3.4028234663852886e+38"),
        (np.float32, np.finfo(np.float32).min, "-3.4e38"),
        (np.float32, -999.9, "-999.9"),
        (np.float64, np.finfo(np.float64).min, "-1.79769313486232e+308"),
        (np.int16, -32768, "-32768"),
        (np.uint16, 0, "0"),
    ],
)
def test_a_declared_fill_value_is_no_picture(tmp_path, caplog, dtype, fill, declared):
    frames, tags = film(8, np.uint16).astype(dtype), [(42113, "s", 0, declared, True)]
    expected = frames.astype(np.result_type(dtype, np.float32))
    frames[1:, :, 80:], expected[1:, :, 80:] = fill, np.nan
    tifffile.imwrite(tmp_path / "a.tif", frames, extratags=tags)
    (tmp_path / "b").mkdir()
    for index, frame in enumerate(frames):
        tifffile.imwrite(tmp_path / f"b/{index}.tif", frame, extratags=tags)
    same(open_frames(tmp_path / "a.tif"), expected)
    same(open_frames(tmp_path / "b"), expected)
    assert not caplog.text


def test_a_target_is_tracked_beside_a_fill_value(tmp_path):
    frames = film(12, np.float32)
    frames[:, :8] = -9999
    tifffile.imwrite(tmp_path / "a.tif", frames, extratags=[(42113, "s", 0, "-9999", True)])
    *_, last = track(tmp_path / "a.tif", box(0), "MOSSE")
    assert last[0].box == pytest.approx(box(11), abs=1.5)


@pytest.mark.parametrize(
    "pattern",
    [
        *("{n:04d}_{c}", "cam{c}_{n:03d}", "{c}_{n}", "{n:06d}.{c}", "cam{c}.{n:03d}", "t{n:03d}_c{c:03d}"),
        *("170000000{n}_{c}", "1700000000.{n}1_{c}", "20240101_12000{n}_{c}", "cam{c}_17000000000{n}{c}"),
    ],
)
def test_two_cameras_that_differ_by_a_number_are_refused(tmp_path, pattern):
    with pytest.raises(InputError, match="more than one series"):
        open_frames(named(tmp_path, [pattern.format(n=n, c=c) for n in range(1, 7) for c in (0, 1)]))


@pytest.mark.parametrize(
    ("axes", "settings"),
    [("TCYX", {"imagej": True}), ("TZYX", {"imagej": True}), ("CTYX", {"ome": True}), ("QQYX", {})],
)
def test_a_stack_of_two_channels_is_refused(tmp_path, axes, settings):
    frames = film(12).reshape(2, 6, 72, 96)
    tifffile.imwrite(tmp_path / "a.tif", frames, metadata={"axes": axes}, photometric="minisblack", **settings)
    with pytest.raises(InputError, match="more than one series"):
        open_frames(tmp_path / "a.tif")


@pytest.mark.parametrize("step", [1, 5])
def test_frames_after_a_gap_keep_their_numbers(tmp_path, caplog, step):
    write_folder(tmp_path, frames := film(12), "f{}.png", 0)
    for number in reversed(range(12)):
        file = (tmp_path / f"f{number}.png").rename(tmp_path / f"g{100 + step * number}.png")
        if number in (3, 4, 8):
            file.unlink()
    footage, kept = open_frames(tmp_path), [0, 1, 2, 5, 6, 7, 9, 10, 11]
    assert f"gap between g{100 + 2 * step}.png and g{100 + 5 * step}.png" in caplog.text
    assert [exposure.number for exposure in footage.exposures(4)] == kept[3:]
    same(footage, frames[kept])


@given(start=st.floats(0.3, 0.8), size=st.integers(150, 500), filling=st.sampled_from([0, 255, None]))
def test_a_jpeg_with_a_hole_is_named(tmp_path_factory, start, size, filling):
    data = bytearray(cv2.imencode(".jpg", film()[0])[1])
    first = int(start * len(data))
    data[first : first + size] = b"" if filling is None else bytes([filling]) * size
    (path := tmp_path_factory.getbasetemp() / "7.jpg").write_bytes(data)
    with pytest.raises(InputError, match=r"7\.jpg.*damaged"):
        read_image(path)


@pytest.mark.parametrize("settings", [[], [cv2.IMWRITE_JPEG_OPTIMIZE, 1], [cv2.IMWRITE_JPEG_PROGRESSIVE, 1]])
@pytest.mark.parametrize("padding", [0, 3, 400])
def test_a_sound_jpeg_with_flat_parts_or_padding_reads_as_in_opencv(tmp_path, settings, padding):
    data = cv2.imencode(".jpg", np.pad(np.dstack(film(3)), ((300, 300), (0, 0), (0, 0))), settings)[1]
    (tmp_path / "1.jpg").write_bytes(data[:-2].tobytes() + bytes(padding) + b"\xff\xd9")
    np.testing.assert_array_equal(read_image(tmp_path / "1.jpg"), cv2.imdecode(data, cv2.IMREAD_COLOR))
