"""CVAT's and MOTChallenge's labels land on the frames and pixels that they were drawn on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import box, film, write_folder, write_video
from vot_trackers import InputError, open_frames
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, read_groundtruth
from vot_trackers.datasets.labels.numbering import Numbering
from vot_trackers.datasets.labels.reader import read_marks
from vot_trackers.datasets.layouts.finding import find_sequences, find_targets

FILM = film(20)
CVAT = "frame_{:06d}.PNG"


def images(folder, frames, pattern=CVAT, shift=0):
    """Some of the film's frames, each named by its number plus `shift`."""
    for frame in frames:
        write_folder(folder, FILM[frame : frame + 1], pattern, frame + shift)
    return folder


def task(frames, source="clip.avi", size=(96, 72), number=1, subset="default"):
    return (
        f"<task><id>{number}</id><size>{len(frames)}</size><subset>{subset}</subset><source>{source}</source>"
        f"<start_frame>{frames[0]}</start_frame><stop_frame>{frames[-1]}</stop_frame>"
        f"<frame_filter>step={frames.step}</frame_filter>"
        f"<original_size><width>{size[0]}</width><height>{size[1]}</height></original_size></task>"
    )


def track(frames, shift=0, zoom=1, number=1, outside=()):
    rows = ((frame, np.multiply(box(frame), zoom)) for frame in frames)
    boxes = (
        f'<box frame="{n + shift}" outside="{n in outside:d}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>'
        for n, (x, y, w, h) in rows
    )
    return f'<track id="{number}" label="car" task_id="{number}">{"".join(boxes)}</track>'


def cvat(folder, tasks, tracks):
    folder.mkdir(exist_ok=True)
    (folder / "annotations.xml").write_text(f"<annotations><meta>{tasks}</meta>{tracks}</annotations>")
    return folder


def mot(folder, frames, shift=1, origin=1, more="1,1,1", above=""):
    (folder / "gt").mkdir(parents=True)
    rows = (f"{n + shift},1,{x + origin},{y + origin},{w},{h},{more}\n" for n in frames for x, y, w, h in [box(n)])
    (folder / "gt/gt.txt").write_text(above + "".join(rows))
    return folder


def labelled(sequence):
    """The film's frames that have a box, each of which must be that frame's true one."""
    frames, found = list(sequence.footage), []
    for index, region in zip(sequence.span or range(len(frames)), sequence.truth, strict=True):
        if region:
            found.append(
                next(n for n, frame in enumerate(FILM) if np.array_equal(frame, np.atleast_3d(frames[index])[..., 0]))
            )
            assert region == pytest.approx(box(found[-1]))
    return found


def only(folder):
    (sequence,) = find_sequences(folder)
    assert [target.truth for _, target in find_targets(folder)] == [sequence.truth]
    return labelled(sequence)


@pytest.mark.parametrize(
    ("saved", "frames", "boxed", "pattern", "shift"),
    [
        (range(5, 20), range(5, 20), range(5, 12), CVAT, 0),
        (range(0, 20, 5), range(0, 20, 5), range(0, 20, 5), CVAT, 0),
        (range(0, 20, 2), range(0, 20, 2), range(0, 9, 2), CVAT, 0),
        (range(3, 20, 4), range(3, 20, 4), range(7, 20, 4), CVAT, 0),
        (range(1, 20), range(20), range(19), CVAT, 0),
        ([0, 1, 4, 9, 11, 18], range(20), range(20), CVAT, 0),
        (range(20), range(6, 14, 2), range(6, 14, 2), CVAT, 0),
        (range(5, 20), range(5, 20), range(5, 12), "ir_{:04d}.png", 0),
        (range(20), range(20), range(2, 9), CVAT, 1),
        (range(20), range(20), range(2, 9), "IMG_{}.png", 4501),
        (range(5, 20), range(5, 20), range(5, 12), "{}.png", -4),
        (range(15), range(20), range(12), "{:08d}.png", 1),
        (range(4, 20), range(20), range(12), "{:08d}.png", 1),
        ([*range(4), *range(6, 20)], range(20), range(12), "{:08d}.png", 1),
    ],
)
def test_cvats_frame_is_the_number_in_the_images_name(tmp_path, saved, frames, boxed, pattern, shift):
    images(tmp_path / "images", saved, pattern, shift)
    assert only(cvat(tmp_path, task(frames), track(boxed))) == [frame for frame in saved if frame in boxed]


@pytest.mark.parametrize(
    ("saved", "boxed", "pattern", "shift"),
    [
        (range(10, 20), range(10, 15), "{:06d}.png", 1),
        (range(4, 20), range(8), "{:06d}.png", 1),
        (range(1, 20), range(19), "{:06d}.png", 1),
        (range(0, 20, 3), range(19), "{:06d}.png", 1),
        (range(0, 20, 3), range(0, 7, 3), "{:06d}.png", 1),
        (range(6, 20), range(6, 12), CVAT, 0),
        (range(20), range(6, 12), "{}.png", 0),
        (range(20), range(6, 12), "IMG_{}.png", 4501),
        (range(20), range(6, 12), "{}.png", 1_700_000_000),
    ],
)
def test_mots_frame_is_the_number_in_the_images_name(tmp_path, saved, boxed, pattern, shift):
    images(tmp_path / "img1", saved, pattern, shift)
    assert only(mot(tmp_path, boxed)) == [frame for frame in saved if frame in boxed]


def test_a_tables_frames_may_be_the_numbers_in_the_names(tmp_path):
    rows = "".join(f"{n},{','.join(map(str, box(n)))}\n" for n in (0, 3, 6))
    (images(tmp_path, range(0, 20, 3)) / "groundtruth.csv").write_text(f"frame,x,y,w,h\n{rows}")
    assert only(tmp_path) == [0, 3, 6]


def test_exports_that_counted_files_by_their_place_still_land_on_their_frames(tmp_path):
    images(tmp_path / "a/img1", range(4, 20), "{:06d}.png", 1)
    images(tmp_path / "b/images", range(4, 20))
    assert only(mot(tmp_path / "a", range(4, 12), -3, more="1.000,-1,-1,-1")) == [*range(4, 12)]
    assert only(cvat(tmp_path / "b", task(range(16)), track(range(4, 12), -4))) == [*range(4, 12)]


@given(
    st.integers(0, 30),
    st.integers(1, 5),
    st.sets(st.integers(2, 6), max_size=1),
    st.sampled_from([CVAT, "{:06d}.png", "cam2_{}.png"]),
)
def test_exported_numbers_lead_back_to_their_frames(tmp_path_factory, first, step, deleted, pattern):
    folder = tmp_path_factory.mktemp("frames")
    for place in {*range(8)} - deleted:
        write_folder(folder, FILM[:1, :8, :8], pattern, first + place * step)
    footage = open_frames(folder)
    numbers, numbering = [exposure.number for exposure in footage.exposures()], Numbering(footage)
    places = numbering.of_cvat(range(numbering.cvat(0), numbering.cvat(7) + 1, numbering.step), whole=True)
    assert [places[numbering.cvat(number)] for number in numbers] == numbers
    places = numbering.of_mot([numbering.mot(number) for number in numbers[:3]], tracked=True)
    assert [places[numbering.mot(number)] for number in numbers] == numbers
    if pattern == CVAT:
        assert (numbering.cvat(1), numbering.mot(1)) == (first + step, first + step + 1)


def test_frames_that_a_step_passed_over_are_unlabelled(tmp_path):
    write_video(tmp_path / "clip.avi", FILM)
    (sequence,) = find_sequences(cvat(tmp_path, task(range(2, 20, 2)), track([2, 6, 8, 10], outside=[8])))
    assert (sequence.span, labelled(sequence)) == (range(2, 11), [2, 4, 6, 10])
    assert sequence.truth[1::2] == [UNLABELLED] * 3 + [None]


def test_a_keyframe_or_an_end_on_a_deleted_image_passes_to_the_next(tmp_path):
    footage = open_frames(images(tmp_path / "images", [1, 2, 3, 4, 6, 7, 8]))
    marks = read_marks(cvat(tmp_path, task(range(9)), track([0, 4, 5], outside=[5])) / "annotations.xml", footage)
    assert [(mark.frame, mark.box) for mark in marks if mark.keyframe] == [(0, box(1)), (3, box(4)), (5, None)]


@pytest.mark.parametrize(("subset", "offset"), [("default", 17), ("test", 0)])
def test_each_task_of_a_project_belongs_to_its_own_video(tmp_path, subset, offset):
    tasks = task(range(1, 17, 2), "other.avi") + task(range(20), number=2, subset=subset)
    cvat(tmp_path, f"<project><tasks>{tasks}</tasks></project>", track([1, 3]) + track(range(9), offset, number=2))
    write_video(tmp_path / "clip.avi", FILM)
    assert only(tmp_path) == [*range(9)]
    write_video(tmp_path / "other.avi", FILM)
    found = {sequence.footage.path.name: labelled(sequence) for sequence in find_sequences(tmp_path)}
    assert found == {"clip.avi": [*range(9)], "other.avi": [1, 3]}


def test_a_projects_own_images_are_named_by_its_running_count(tmp_path):
    images(tmp_path / "images/default", range(20))
    tasks = task(range(8), "other.avi") + task(range(12), number=2)
    cvat(tmp_path, f"<project><tasks>{tasks}</tasks></project>", track([1, 2]) + track([9, 10], number=2))
    assert [labelled(sequence) for sequence in find_sequences(tmp_path)] == [[1, 2], [9, 10]]


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        (task(range(9), "a.avi") + task(range(9), "b.avi", number=2), "tasks for a.avi, b.avi, and none for clip.avi"),
        (task(range(9), "other.avi"), "drawn on other.avi, and clip.avi has another length"),
        (task(range(20), size=(96, 54)), "drawn on frames of 96x54, .* another shape"),
    ],
)
def test_labels_of_other_footage_are_refused(tmp_path, tasks, cause):
    write_video(tmp_path / "clip.avi", FILM)
    with pytest.raises(InputError, match=cause):
        find_sequences(cvat(tmp_path, tasks, track(range(5))))


@pytest.mark.parametrize("form", ["task", "job", "mot"])
def test_boxes_that_were_drawn_on_a_smaller_copy_are_scaled(tmp_path, form):
    write_video(tmp_path / "clip.avi", FILM)
    size = "<original_size><width>48</width><height>36</height></original_size>"
    if form == "mot":
        (mot(tmp_path, []) / "seqinfo.ini").write_text("[Sequence]\nimWidth=48\nimHeight=36\n")
        x, y, w, h = np.divide(box(0), 2)
        (tmp_path / "gt/gt.txt").write_text(f"1,1,{x + 1},{y + 1},{w},{h},1,1,1")
    else:
        meta = task(range(20), size=(48, 36)) if form == "task" else f"<job><size>20</size></job>{size}"
        cvat(tmp_path, meta, track([0], zoom=0.5))
    assert only(tmp_path) == [0]


def test_mot_counts_pixels_from_0_where_cvat_exported_it_or_a_comment_says_so(tmp_path):
    for name, above in (("a", ""), ("b", "# pixels are 0-based\n")):
        images(mot(tmp_path / name, range(4), origin=0, above=above) / "img1", range(4))
    (tmp_path / "a/gt/labels.txt").write_text("car\n")
    assert only(tmp_path / "a") == only(tmp_path / "b") == [0, 1, 2, 3]
    assert {mark.category for mark in read_marks(tmp_path / "a/gt/gt.txt")} == {"car"}


@pytest.mark.parametrize(
    ("case", "frames"),
    [
        ("cvat_start", range(10, 25)),
        ("cvat_step", range(0, 40, 5)),
        ("cvat_step_early", range(0, 19, 2)),
        ("cvat_first_deleted", range(1, 19)),
        ("cvat_project", range(25)),
        ("cvat_other_size", range(40)),
        ("mot_from_cvat", range(40)),
        ("mot_late_frames", range(10, 25)),
    ],
)
def test_the_sample_cases_import_with_each_box_on_its_own_frame(misplaced, tmp_path, case, frames):
    (name,) = import_sequences(misplaced / case, tmp_path / "out")
    truth, film = np.array(read_groundtruth(misplaced / "truth.txt")), np.array([*open_frames(misplaced / "plain.mp4")])
    assert read_groundtruth(tmp_path / "out" / name / "groundtruth.txt") == pytest.approx(truth[frames], abs=0.03)
    grey = film.reshape(*film.shape[:3], -1)[..., 0].astype(int)
    stored = [np.atleast_3d(frame)[..., 0] for frame in open_frames(tmp_path / "out" / name)]
    assert [np.abs(grey - frame).mean(axis=(1, 2)).argmin() for frame in stored] == [*frames]
