import shutil
import stat
import zipfile

import cv2
import hypothesis
import numpy as np
import pytest
import tifffile
from hypothesis import strategies as st
from vot.dataset import load_dataset
from vot.region import RegionType

from tests.support.footage import box, contents, film, write_folder, write_video
from vot_trackers import InputError
from vot_trackers.datasets import archives
from vot_trackers.datasets.digests import frames_state
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.datasets.png import encode_png
from vot_trackers.footage.files.images import read_image

ROWS = [",".join(map(str, box(index))) for index in range(8)]


def annotate(folder, rows=ROWS, name="groundtruth.txt"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("\n".join(rows))
    return folder


def flat(folder, rows=ROWS):
    return annotate(write_folder(folder, film()), rows)


def pack(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return path


@pytest.fixture
def load(tmp_path):
    """Import, and give what the toolkit makes of the result."""

    def load(source):
        before = contents(source) if source.is_dir() else source.read_bytes()
        names = import_sequences(source, tmp_path / "out" / "sequences")
        assert before == (contents(source) if source.is_dir() else source.read_bytes())
        sequences = list(load_dataset(str(tmp_path / "out" / "sequences")))
        assert [sequence.name for sequence in sequences] == names
        return sequences

    return load


@pytest.fixture
def refused(tmp_path):
    def refused(source, cause):
        with pytest.raises(InputError, match=cause):
            import_sequences(source, tmp_path / "out" / "sequences")
        assert not list(tmp_path.glob("out/*"))

    return refused


def pixels(sequence, channel=None):
    return np.array([read_image(sequence.frame(index).filename(channel)) for index in range(len(sequence))])


def boxes(sequence):
    return [None if r.type == RegionType.SPECIAL else (r.x, r.y, r.width, r.height) for r in sequence.groundtruth()]


def tagged(sequence, tag):
    return [index for index in range(len(sequence)) if tag in sequence.tags(index)]


def test_ltir_keeps_16_bits_corners_tags_and_values(tmp_path, load):
    folder = annotate(write_folder(tmp_path / "horse", frames := film(8, np.uint16)), ["1.5,9,1.5,2,7,2,7,9"] * 8)
    (folder / "occlusion.label").write_bytes(b"\xef\xbb\xbf1\r\n0\r\n1\r\n")
    (folder / "practical.value").write_text("0.07\n")
    (folder / "Thumbs.db").write_text("litter")
    (sequence,) = load(folder)
    np.testing.assert_array_equal(pixels(sequence), frames, strict=True)
    assert (sequence.name, sequence.size) == ("horse", (96, 72))
    assert sequence.groundtruth(7).points() == [(1.5, 9), (1.5, 2), (7, 2), (7, 9)]
    assert tagged(sequence, "occlusion") == [0, 2]
    assert sequence.values(7) == {"practical": 0.07}


def test_vots_layout_follows_its_list_and_keeps_both_channels(tmp_path, load):
    for name in "abc":
        folder = annotate(tmp_path / "set" / name)
        write_folder(folder / "color", 255 - film())
        write_folder(folder / "heat", film())
        (folder / "sequence").write_text("channels.color=color/%08d.png\nchannels.ir=heat\\%08d.png\nfps=9\n")
        (folder / "size_change.tag").write_text("0\n" * 7 + "1\n")
    (tmp_path / "set" / "list.txt").write_text("c\r\n\r\na\r\n")
    first, second = load(tmp_path / "set")
    assert (first.name, second.name, first.metadata("fps"), list(first.channels())) == ("c", "a", 9, ["color", "ir"])
    np.testing.assert_array_equal(pixels(first, "ir"), film())
    np.testing.assert_array_equal(pixels(first, "color"), 255 - film())
    assert tagged(first, "size_change") == [7]


def test_otb_counts_from_one_and_may_have_several_targets_or_a_range(tmp_path, load):
    for name in ("Dog", "Pair", "Part"):
        write_folder(tmp_path / "set" / name / "img", film(), "{:04d}.jpg")
    annotate(tmp_path / "set/Dog", ["11\t21\t30\t40"] * 8, "groundtruth_rect.txt")
    for target, rows in enumerate((["2,2,5,5"] * 8, ["3,3,5,5"] * 8, []), 1):
        annotate(tmp_path / "set/Pair", rows, f"groundtruth_rect.{target}.txt")
    annotate(tmp_path / "set/Part", ["4,4,5,5"] * 3, "groundtruth_rect.txt").joinpath("frames.txt").write_text("3-5\n")
    sequences = load(tmp_path / "set")
    assert {s.name: boxes(s)[-1] for s in sequences} == {
        "Dog": (10, 20, 30, 40),
        "Pair_1": (1, 1, 5, 5),
        "Pair_2": (2, 2, 5, 5),
        "Part": (3, 3, 5, 5),
    }
    np.testing.assert_array_equal(pixels(sequences[3]), pixels(sequences[0])[2:5])


def test_a_video_becomes_its_decoded_grey_levels(tmp_path, load):
    colour = np.stack([film(), film() // 2, 255 - film()], -1)
    capture = cv2.VideoCapture(str(write_video(annotate(tmp_path / "clip") / "Video.MP4", colour, "mp4v")))
    (sequence,) = load(tmp_path / "clip")
    np.testing.assert_array_equal(pixels(sequence), [cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2GRAY) for _ in ROWS])
    assert (boxes(sequence), sequence.metadata("fps")) == ([box(index) for index in range(8)], 12)


def test_temperatures_share_one_scale_that_a_wild_pixel_cannot_flatten(tmp_path, load):
    frames = film(8, np.float32)
    frames[4:] += 3
    frames[2, 0, :2] = 1e30, np.nan
    np.save(annotate(tmp_path / "clip") / "celsius.npy", frames)
    (sequence,) = load(tmp_path / "clip")
    given, stored = frames[:, 1:].ravel(), pixels(sequence)[:, 1:].ravel()
    line = np.polyfit(given.astype(float), stored, 1)
    assert np.abs(np.polyval(line, given) - stored).max() < 0.6 and np.ptp(stored) > 1000


@pytest.mark.parametrize(("dtype", "fill"), [("int16", "-9999"), ("float32", "-3.4028234663852886e+38")])
def test_a_declared_fill_value_costs_no_grey_levels_and_draws_no_edge(tmp_path, load, dtype, fill):
    frames = film(8, np.uint16).astype(dtype)
    frames[:, :, :30] = float(fill)
    tifffile.imwrite(annotate(tmp_path / "s") / "a.tif", frames, extratags=[(42113, "s", 0, fill)])
    stored = pixels(load(tmp_path / "s")[0])
    assert len(np.unique(stored)) == len(np.unique(frames[:, :, 30:]))
    np.testing.assert_array_equal(stored[:, :, 29], stored[:, :, 30])


def test_a_visible_video_keeps_its_colours_and_starts_with_the_thermal_one(tmp_path, load):
    folder, colour = annotate(tmp_path / "s", ["NaN", *ROWS[1:]]), np.stack([film(), film() // 2, 255 - film()], -1)
    write_folder(folder / "infrared", film())
    write_video(folder / "visible.avi", colour)
    (sequence,) = load(folder)
    np.testing.assert_array_equal(pixels(sequence, "ir"), film()[1:])
    np.testing.assert_array_equal(pixels(sequence, "color"), colour[1:])
    files = [sequence.frame(index).filename(channel) for channel in ("color", "ir") for index in range(7)]
    assert (sequence.metadata("visible_channel"), sequence.metadata("frames_state")) == ("color", frames_state(files))


@pytest.mark.parametrize("visible", [film(7), film()[:, :60]], ids=["shorter", "smaller"])
def test_a_visible_channel_that_does_not_match_is_left_out(tmp_path, load, visible):
    write_folder(annotate(tmp_path / "s") / "ir", film())
    write_folder(tmp_path / "s/rgb", visible)
    (sequence,) = load(tmp_path / "s")
    assert (list(sequence.channels()), sequence.metadata("visible_channel")) == (["color"], "left out")
    np.testing.assert_array_equal(pixels(sequence), film())


@pytest.mark.parametrize("pattern", ["{}.PNG", "ir {}.tif", "f{}.bmp"])
def test_frames_are_renumbered(tmp_path, load, pattern):
    (sequence,) = load(annotate(write_folder(tmp_path / "s", film(), pattern, 6)))
    np.testing.assert_array_equal(pixels(sequence), film())


def test_names_become_safe_and_distinct_and_the_given_one_is_kept(tmp_path, load):
    given = ["Linköping", "linkoping", "50%d [night]", "two words", "лошадь", "собака", "<b>$x", "list.txt"]
    for name in given:
        (flat(tmp_path / "set" / name) / "täckt.tag").write_text("1\n" * 8)
    sequences = {sequence.metadata("name"): sequence for sequence in load(tmp_path / "set")}
    assert set(sequences) == set(given) and len({s.name.lower() for s in sequences.values()}) == len(given)
    assert [sequences[name].name for name in given[:4]] == ["Linkoping_2", "linkoping", "50_d _night_", "two words"]
    for sequence in sequences.values():
        assert sequence.name.isascii() and len(pixels(sequence)) == len(tagged(sequence, "tackt")) == 8


def test_a_sequence_starts_where_the_target_first_shows(tmp_path, load):
    folder = flat(tmp_path / "s", ["0,0,0,0", "NaN,NaN,NaN,NaN", *ROWS[2:5], "0,0,0,0", "200,5,9,9", ROWS[7]])
    (folder / "occlusion.tag").write_text("0\n0\n0\n1\n0\n0\n0\n0\n")
    (sequence,) = load(folder)
    assert boxes(sequence) == [box(2), box(3), box(4), None, None, box(7)]
    assert tagged(sequence, "occlusion") == [1]
    np.testing.assert_array_equal(pixels(sequence), film()[2:])


@pytest.mark.parametrize("count", [7, 9])
@pytest.mark.parametrize("video", [False, True])
def test_a_count_that_differs_is_refused(tmp_path, refused, count, video):
    flat(tmp_path / "set/a")
    folder = annotate(tmp_path / "set/b")
    write_video(folder / "v.avi", film(count)) if video else write_folder(folder, film(count))
    refused(tmp_path / "set", rf"groundtruth\.txt has 8 rows, but .* has {count} frames")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("00000005.png", "damaged", r"00000005\.png"),
        ("groundtruth.txt", "0,0,0,0\n" * 8, "absent from every frame"),
        ("groundtruth.txt", "500,1,9,9\n" * 8, "first box lies wholly outside the 96x72 frame"),
        ("groundtruth_rect.txt", "1,1,9,9\n" * 8, "keep one"),
        ("occlusion.label", "1\n" * 9, "9 rows for 8 frames"),
        ("occlusion.label", "0\nyes\n", r"occlusion\.label, line 2"),
        ("practical.value", "0.1\n0.1\n", "2 values for 8 frames"),
        ("frames.txt", "2-9", "ends at frame 9"),
        ("frames.txt", "1-3", "names 3 frames"),
    ],
)
def test_a_faulty_sequence_leaves_nothing_behind(tmp_path, refused, name, text, cause):
    (flat(tmp_path / "s") / name).write_text(text)
    refused(tmp_path / "s", cause)


@pytest.mark.parametrize("fault", ["hole", "size"])
def test_a_jpeg_is_checked_although_it_is_only_copied(tmp_path, refused, fault):
    path = annotate(write_folder(tmp_path / "s", film(), "{}.jpg")) / "5.jpg"
    if fault == "hole":
        data = path.read_bytes()
        path.write_bytes(data[:1200] + bytes(400) + data[1600:])
    else:
        cv2.imwrite(str(path), film()[0, :-1])
    refused(tmp_path / "s", r"5\.jpg: (it is damaged|the frames change from 96x72 to 96x71)")


@hypothesis.given(
    st.sampled_from(["uint8", "uint16"]), st.integers(1, 9), st.integers(1, 9), st.sampled_from([(), (3,), (4,)])
)
def test_our_png_holds_every_bit(dtype, rows, cols, channels):
    frame = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (rows, cols, *channels), dtype, endpoint=True)
    read = cv2.imdecode(np.frombuffer(encode_png(frame), np.uint8), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(read, frame, strict=True)


def test_no_sequence_is_left_out_in_silence(tmp_path, refused):
    flat(tmp_path / "set/a")
    write_folder(tmp_path / "set/b", film())
    refused(tmp_path / "set", "b has footage but no groundtruth")
    (tmp_path / "set/list.txt").write_text("a\nc\n")
    refused(tmp_path / "set", "list.txt, line 2: 'c'")


def test_neither_the_source_nor_an_earlier_import_is_written_to(tmp_path):
    source = flat(tmp_path / "s")
    import_sequences(source, tmp_path / "once")
    before = contents(tmp_path)
    for target, cause in ((source / "ws/sequences", "inside it"), (tmp_path / "once", "not empty")):
        with pytest.raises(InputError, match=cause):
            import_sequences(source, target)
    assert contents(tmp_path) == before
    import_sequences(tmp_path / "once", tmp_path / "twice")
    assert contents(tmp_path / "twice") == contents(tmp_path / "once")


@pytest.mark.parametrize(("prefix", "name"), [("", "my clip"), ("set/8bit/horse/", "horse"), ("set\\dog\\", "dog")])
def test_a_zip_at_any_depth(tmp_path, load, prefix, name):
    members = {prefix + str(path): data for path, data in contents(flat(tmp_path / "s")).items()}
    (sequence,) = load(pack(tmp_path / "my clip.ZIP", {**members, "__MACOSX/a/groundtruth.txt": "litter"}))
    assert sequence.name == name
    np.testing.assert_array_equal(pixels(sequence), film())


def test_a_fault_inside_a_zip_is_placed_in_the_zip(tmp_path, refused):
    source = shutil.make_archive(tmp_path / "data", "zip", flat(tmp_path / "set/s", ["1,2,3"]).parent)
    refused(tmp_path / source, r"data\.zip/s/groundtruth\.txt, line 1")


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "{tmp}/escaped", "C:/escaped"])
def test_a_zip_cannot_write_outside_its_folder(tmp_path, name):
    archive = pack(tmp_path / "a.zip", {"fine": "1", name.format(tmp=tmp_path): "1"})
    with pytest.raises(InputError, match="outside its folder"):
        archives.unpack(archive, tmp_path / "in")
    assert [str(path) for path in contents(tmp_path)] == ["a.zip"]


def test_links_and_damaged_zips_are_refused(tmp_path, refused):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    refused(pack(tmp_path / "a.zip", {link: ".."}), "link")
    squeezed = zipfile.ZipInfo("a")
    squeezed.compress_type = zipfile.ZIP_BZIP2
    refused(pack(tmp_path / "a.zip", {squeezed: "1"}), "other than deflate")
    refused(pack(tmp_path / "a.zip", {"a": "1", "./a": "2"}), "twice")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:-30])
    refused(tmp_path / "a.zip", "cut short")


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 10**6), ("MAX_FILES", 1), ("ANY_RATIO_BYTES", 10**6)])
def test_a_zip_past_a_limit_is_refused_before_unpacking(tmp_path, monkeypatch, limit, value):
    archive = pack(tmp_path / "a.zip", {"a": bytes(10**6), "b": bytes(10**6)})
    monkeypatch.setattr(archives, limit, value)
    with pytest.raises(InputError, match="limit"):
        archives.unpack(archive, tmp_path / "in")
    assert not contents(tmp_path / "in")


def test_the_real_otb_videos(real_data, load):
    sequences = {sequence.name: sequence for sequence in load(real_data / "otb")}
    assert len(sequences) == 7 and all(len(sequence) == 75 for sequence in sequences.values())
    assert boxes(sequences["Dog"])[0] == (73, 85, 56, 48)
