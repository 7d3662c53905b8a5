from itertools import islice

import numpy as np
import pytest
from vot.dataset import load_dataset

from vot_trackers import Box
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.footage import synthetic
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.synthetic import NAMES, TAGS, generate
from vot_trackers.footage.synthetic.figures import car
from vot_trackers.footage.synthetic.scenes import SCENES, Actor


def test_the_saved_scenes_load_and_show_every_difficulty(tmp_path):
    assert synthetic.write_scenes(tmp_path / "made") == list(NAMES)
    import_sequences(tmp_path / "made", tmp_path / "sequences")
    dataset, tags, depths = load_dataset(str(tmp_path / "sequences")), set(), set()
    for name in NAMES:
        sequence, shot = dataset[name], list(generate(name, 6))[-1]
        np.testing.assert_array_equal(read_image(sequence.frame(5).filename()), shot.frame, strict=True)
        truth = sequence.groundtruth(5)
        assert (truth.x, truth.y, truth.width, truth.height) == pytest.approx(shot.box)
        tags.update(tag for index in range(len(sequence)) for tag in sequence.tags(index))
        depths.add(shot.frame.dtype.name)
    assert tags == set(TAGS) and depths == {"uint8", "uint16"}


@pytest.mark.parametrize("name", NAMES)
def test_a_scene_is_seeded_and_streams_at_any_length_and_zoom(name):
    short, endless, other = generate(name, 3), islice(generate(name, 10**9), 3), generate(name, 3, seed=1)
    for a, b, c, large in zip(short, endless, other, generate(name, 3, zoom=2), strict=True):
        assert np.array_equal(a.frame, b.frame) and not np.array_equal(a.frame, c.frame)
        assert large.frame.shape == (512, 640) and large.box == pytest.approx(2 * np.array(a.box), abs=0.02)


@pytest.mark.parametrize("name", NAMES)
def test_the_target_stays_in_view_and_never_jumps_in_a_long_run(name):
    moments = [SCENES[name].moment(time) for time in (*range(600), *range(10**5, 10**5 + 100))]
    places = np.array([np.subtract((m.target.x, m.target.y), m.camera) for m in moments])
    assert (places > 10).all() and (places < (310, 246)).all()
    assert np.abs(np.diff(places[:600], axis=0)).max() < 20


@pytest.mark.parametrize("facing", [1, -0.6])
def test_the_true_box_is_tight_around_what_is_drawn(facing):
    layers, box = synthetic._place(Actor(car(1, 0.5), 150.3, 99.6, 90, facing), 7.0, -3.0)
    rows, cols = np.nonzero(layers[..., 1] > 0.3)
    assert box == pytest.approx(Box(cols.min(), rows.min(), np.ptp(cols) + 1, np.ptp(rows) + 1), abs=1.2)
