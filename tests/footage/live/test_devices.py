"""Cameras that are plugged in. FFmpeg is given a file in place of each device, and behaves as that system's driver."""

import errno
import itertools
import sys

import numpy as np
import pytest

from tests.footage.test_counts import COUNTS, PAIRS, yuyv
from tests.support.containers import Demuxing
from tests.support.footage import encode, film
from vot_trackers import InputError, open_frames
from vot_trackers.footage.ffmpeg import av


def impatient(container):
    """It says "try again" twice between any two packets."""
    turns = itertools.count()

    def demux(container, stream):
        while next(turns) % 3 == 0:
            yield next(container.demux(stream))
        raise av.error.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")

    return Demuxing(container, demux)


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    """Takes a platform and the (size, rate) of each mode, and returns the options of all attempts."""
    files = {
        "256x384": encode(tmp_path / "double.nut", yuyv(PAIRS), "rawvideo", "yuyv422"),
        "256x192": encode(tmp_path / "picture.nut", yuyv(PAIRS[:, :192]), "rawvideo", "yuyv422"),
        "96x72": encode(tmp_path / "counts.nut", film(4, np.uint16), "rawvideo"),
    }
    real, attempts = av.open, []

    def plug_in(platform, modes):
        def open_device(source, mode, format, options, **_):
            attempts.append({"source": f"{format} {source}", **options})
            size = options.get("video_size", modes[0][0])
            if platform == "linux":
                return real(files[size if size in dict(modes) else modes[0][0]])
            if any(size == other and abs(float(options["framerate"]) - rate) < 0.01 for other, rate in modes):
                return impatient(real(files[size]))
            for other, rate in modes:
                av.logging.log(av.logging.ERROR, "avfoundation", f"  {other}@[{rate:f} {rate:f}]fps\n")
            raise av.error.OSError(errno.EIO, "Input/output error")

        monkeypatch.setattr(av, "open", open_device)
        monkeypatch.setattr(sys, "platform", platform)
        return attempts

    return plug_in


def first_four(source):
    exposures = open_frames(source).exposures(keep=range(4))
    found = [next(exposures) for _ in range(4)]
    exposures.close()
    return found


def test_a_camera_is_asked_for_its_counts_first(plug_in):
    attempts = plug_in("linux", [("96x72", 9)])
    np.testing.assert_array_equal([exposure.pixels for exposure in first_four("2")], film(4, np.uint16))
    assert (attempts[0]["source"], attempts[0]["input_format"]) == ("v4l2 /dev/video2", "gray16le")


@pytest.mark.parametrize("rate", [25, 8.58, 30])
def test_macos_opens_at_the_rate_that_the_camera_offers_and_waits_for_frames(plug_in, rate):
    plug_in("darwin", [("96x72", rate)])
    np.testing.assert_array_equal([exposure.pixels for exposure in first_four(0)], film(4, np.uint16))


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_an_infiray_is_switched_to_the_size_that_has_its_counts(plug_in, platform):
    plug_in(platform, [("256x192", 25), ("256x384", 25)])
    exposures = first_four(0)
    np.testing.assert_allclose([e.celsius(e.pixels) for e in exposures], COUNTS / 64 - 273.15)


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_another_camera_of_that_size_keeps_it(plug_in, platform):
    plug_in(platform, [("256x192", 25)])
    assert first_four(0)[0].pixels.shape == (192, 256)


def test_a_camera_that_is_missing_is_named(monkeypatch):
    def missing(*_, **__):
        raise av.error.FileNotFoundError(errno.ENOENT, "No such file or directory")

    monkeypatch.setattr(av, "open", missing)
    with pytest.raises(InputError, match=r"cannot open camera 97.*No such file"):
        open_frames(97)


def test_an_unknown_protocol_is_named():
    with pytest.raises(InputError, match="must begin with rtsp://"):
        open_frames("ftp://127.0.0.1/b")
