"""`track` on loopback cameras."""

import csv
from xml.etree import ElementTree

import pytest

from tests.support import servers
from tests.support.footage import box, film, table
from vot_trackers import InputError, open_frames, review, track
from vot_trackers.cli import main

FILM = film(30)


def dropping():
    films = iter([FILM[:10]])
    return servers.mjpeg(lambda: next(films, None), drop=True)


def test_every_output_is_whole_when_the_camera_fails(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    outputs = "--out", "a.xml", "--summary", "s.csv", "--video", "a.avi", "--paths", "p.svg"
    with dropping() as url:
        assert main(["track", url, "--box", "10,10,16,16", "--tracker", "MOSSE", "--timeout", "2", *outputs]) == 1
    assert "dropped the connection" in capsys.readouterr().err
    (row,) = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert len(ElementTree.parse("a.xml").findall("track/box[@outside='0']")) == int(row["frames"]) > 0
    assert row["start_time"] and "s3" not in row["file"]
    assert list(open_frames("a.avi")) and ElementTree.parse("p.svg").getroot().tag.endswith("svg")


def test_python_passes_the_timeout_on():
    steps = []
    with dropping() as url, pytest.raises(InputError, match=r"not back within 1\.5 seconds"):
        steps.extend(track(url, box(0), "MOSSE", timeout=1.5))
    assert steps[-1].number == 9


def test_tracking_starts_on_the_frame_that_the_page_showed_last(monkeypatch, capsys):
    def choose(frame, newest):
        shown = newest()
        number = min(range(20), key=lambda number: abs(FILM[number] - shown.astype(int)).mean())
        chosen.append(number)
        return [box(number)]

    chosen = []
    monkeypatch.setattr(review, "choose_boxes", choose)
    with servers.mjpeg(FILM[:20]) as url:
        assert main(["track", url, "--tracker", "MOSSE", "--end", "19"]) == 0
    rows = table(capsys.readouterr().out)
    assert rows[0, :5].tolist() == [chosen[0], *box(chosen[0])] and chosen[0] > 0 and rows[-1, 0] == 19


def test_a_stream_cannot_be_tracked_both_ways():
    with servers.mjpeg(FILM) as url, pytest.raises(InputError, match="needs a recording"):
        track(url, box(0), "MOSSE", both_ways=True)
