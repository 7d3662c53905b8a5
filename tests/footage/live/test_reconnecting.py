"""Loopback cameras that drop their connection."""

import socket
import threading

import numpy as np
import pytest

from tests.support import servers
from tests.support.footage import box, film, read_until_error, table
from vot_trackers import InputError, open_frames, track
from vot_trackers.cli import main
from vot_trackers.footage.live.addresses import parse_address
from vot_trackers.footage.live.client import request

FILM = film(30)


def connections(*films):
    """Each connection gets the next of these, and later ones nothing."""
    remaining = iter(films)
    return lambda: next(remaining, None)


def headerless(frames, drop):
    def chunks():
        return None if (shown := frames()) is None else (frame.tobytes() for frame in servers.paced(shown, 25))

    return servers.http(chunks, servers.CHUNKED, drop=drop)


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp, headerless])
def test_numbers_and_times_go_on_after_a_drop(camera):
    with camera(connections(FILM[:14], None, None, FILM[14:]), drop=True) as url:
        footage = open_frames(url, "96x72:uint8" if camera is headerless else None, timeout=60)
        exposures = footage.exposures(keep=range(30))
        found = [next(exposures) for _ in range(28)]
        exposures.close()
    assert [exposure.number for exposure in found] == list(range(28))
    assert np.abs(np.array([exposure.pixels for exposure in found]) - FILM[:28].astype(int)).mean() < 3
    if camera is not headerless:
        steps = np.diff([exposure.time for exposure in found])
        assert steps.min() >= 0 and steps[13] >= 0.3  # the pauses before three attempts


def test_a_target_is_followed_through_a_drop():
    taken, boxes = threading.Semaphore(), []

    def in_step(frames):
        return (frame for frame in frames if taken.acquire(timeout=60))

    with servers.mjpeg(connections(in_step(FILM[:14]), None, in_step(FILM[14:])), drop=True) as url:
        for estimates in track(open_frames(url, timeout=60), box(0), "MOSSE", end=29):
            boxes.append(estimates[0].box)
            taken.release()
    np.testing.assert_allclose(boxes, [box(number) for number in range(30)], atol=2)


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp])
def test_a_camera_that_stays_away_is_an_error_after_its_rows(tmp_path, capfd, camera):
    with camera(connections(FILM[:14], FILM[14:]), drop=True) as url:
        words = url, "--box", "10,10,16,16", "--tracker", "MOSSE", "--timeout", "2", "--out", str(tmp_path / "a.csv")
        assert main(["track", *words]) == 1
    message = capfd.readouterr().err
    assert "dropped the connection, and was not back within 2 seconds" in message and "s3" not in message
    assert table((tmp_path / "a.csv").read_text())[-1, 0] == 29


def test_a_camera_that_returns_in_colour_or_with_another_size():
    colour = np.stack([FILM, FILM // 2, FILM], axis=-1)
    with servers.mjpeg(connections(FILM[:2], colour[:2], FILM[:2, :40]), drop=True) as url:
        exposures = open_frames(url, timeout=60).exposures(keep=range(6))
        assert [next(exposures).pixels.shape for _ in range(4)] == [(72, 96)] * 4
        with pytest.raises(InputError, match="change from 96x72 uint8 to 96x40"):
            next(exposures)


def test_a_recording_over_rtsp_that_ends_early_is_not_played_again():
    with servers.rtsp(FILM, seconds=60) as url:
        assert read_until_error(url, "broke off after 1 of its 60 seconds")


@pytest.mark.skipif(not hasattr(socket, "TCP_KEEPIDLE"), reason="the option has another name here")
def test_a_silent_connection_is_probed_well_within_the_usual_timeout():
    with (
        servers.mjpeg(FILM[:1], stall=True) as url,
        request(parse_address(url), 60) as response,
        socket.fromfd(response.raw.fileno(), socket.AF_INET, socket.SOCK_STREAM) as connection,
    ):
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) < 5
