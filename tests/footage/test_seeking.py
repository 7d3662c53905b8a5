"""Random access gives what reading in order gives."""

import io
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile

from tests.footage.test_camera_files import fff, recording, seq, y16_avi
from tests.support.containers import Demuxing
from tests.support.footage import encode, film, write_folder
from vot_trackers import InputError, open_frames
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.seeking import Seeker

COUNT = 70
H264 = {"codec": "libx264", "pixels": "yuv420p", "g": "12", "threads": "1", "preset": "veryfast"}
GAPS = [0, 1, 2, 5, 6, 8, *range(9, COUNT + 3)]


def video(**settings):
    return lambda path: encode(path, film(COUNT), **settings)


def stream(frames, **settings):
    return encode(io.BytesIO(), frames, form="mpegts", **H264, **settings).getvalue()


def with_gaps(path):
    write_folder(path, film(COUNT))
    for number in (4, 5, 40):
        (path / f"{number:08d}.png").unlink()


def flir_folder(path):
    path.mkdir()
    for index, frame in enumerate(film(COUNT, np.uint16)):
        (path / f"{index}.fff").write_bytes(fff(frame, index % 30))


SOURCES = {
    "a.mp4": video(**H264),
    "open.mp4": video(**H264, **{"x264-params": "open-gop=1:b-adapt=0"}),
    "edited.mp4": video(**H264, times=range(-5, COUNT - 5)),
    "fragments.mp4": video(**H264, options={"movflags": "frag_keyframe"}),
    "uneven.mkv": video(**H264, times=GAPS),
    "a.flv": video(**H264),
    "a.ts": video(**H264),
    "joined.ts": lambda path: path.write_bytes(stream(film(COUNT)[:30]) + stream(film(COUNT)[30:])),
    "late.ts": lambda path: path.write_bytes(stream(film(COUNT))[188 * 20 :]),
    "a.h264": video(**H264),
    "dropped.avi": video(**H264, times=GAPS),
    "dropped_mjpeg.avi": video(codec="mjpeg", pixels="yuvj420p", times=GAPS),
    "mpeg4.avi": video(codec="mpeg4", pixels="yuv420p", g="12", bf="2"),
    "a.mpg": video(codec="mpeg2video", pixels="yuv420p", g="12", bf="2"),
    "hevc.mp4": video(codec="libx265", pixels="yuv420p", g="12", **{"x265-params": "log-level=none:pools=none"}),
    "a.webm": video(codec="libvpx", pixels="yuv420p", g="12", deadline="realtime"),
    "ffv1.mkv": video(),
    "a.mjpeg": video(codec="mjpeg", pixels="yuvj420p"),
    "a.gif": video(codec="gif", pixels="gray"),
    "refresh.mp4": video(**H264, bf="0", **{"intra-refresh": "1"}),
    "y16.avi": lambda path: path.write_bytes(y16_avi(film(COUNT, np.uint16))),
    "a.seq": lambda path: path.write_bytes(seq(film(30, np.uint16)) + seq(film(40, np.uint16), between=bytes(9))),
    "a.cptv": lambda path: path.write_bytes(recording(np.pad(film(COUNT, np.uint16), ((0, 0), (0, 48), (0, 64))))),
    "a.y16": lambda path: path.write_bytes(film(COUNT, np.uint16).tobytes()),
    "a.npy": lambda path: np.save(path, film(COUNT, np.float32)),
    "a.tif": lambda path: tifffile.imwrite(path, film(COUNT)),
    "gaps": with_gaps,
    "flir": flir_folder,
}
SOUGHT = set(list(SOURCES)[:18]) - {"a.mpg"}


def facts(exposures):
    return [(e.number, e.time, e.aspect, bool(e.celsius), e.pixels.shape, hash(e.pixels.tobytes())) for e in exposures]


def opened(tmp_path, name):
    SOURCES[name](tmp_path / name)
    return open_frames(tmp_path / name, "96x72:uint16" if name == "a.y16" else None)


@pytest.fixture
def packets_read(monkeypatch):
    """Counts the packets that FFmpeg hands over."""
    counts, real = [], av.open

    def demux(container, stream):
        return (counts.append(1) or packet for packet in container.demux(stream))

    monkeypatch.setattr(av, "open", lambda *words, **settings: Demuxing(real(*words, **settings), demux))
    return counts


@pytest.mark.parametrize("name", SOURCES)
def test_any_order_gives_the_frames_of_reading_in_order(tmp_path, name):
    footage = opened(tmp_path, name)
    expected = facts(footage.exposures())
    numbers = [number for number, *_ in expected]
    with Seeker(footage) as frames:
        assert list(frames.numbers) == numbers and len(frames) >= 50
        for place in range(len(numbers)):
            with Seeker(footage) as fresh:
                assert facts([fresh.at(numbers[place])]) == [expected[place]]
        places = [50, 49, 48, 44, 20, 21, 23, 0, *random.Random(0).sample(range(len(numbers)), 10), -1]
        assert facts(frames.at(numbers[place]) for place in places) == [expected[place] for place in places]
        assert facts(frames.backwards(numbers[-1])) == expected[::-1]
        assert facts(frames.backwards(numbers[45], numbers[7])) == expected[45:6:-1]
        assert facts(frames.forwards(numbers[17])) == expected[17:]
        assert facts(frames.forwards(numbers[17], numbers[30])) == expected[17:31]


@pytest.mark.parametrize("name", sorted(SOUGHT))
def test_a_seek_reads_only_the_packets_near_its_frame(tmp_path, name, packets_read):
    with Seeker(opened(tmp_path, name)) as frames:
        last = frames.numbers[-1]
        packets_read.clear()
        frames.at(last - 3)
    assert 0 < len(packets_read) < 40


@pytest.mark.parametrize("name", ["a.mp4", "open.mp4", "edited.mp4", "uneven.mkv", "joined.ts", "ffv1.mkv"])
def test_the_index_takes_one_pass_and_the_first_frames_need_none(tmp_path, name, packets_read):
    with Seeker(opened(tmp_path, name)) as frames:
        assert [frames.at(number).number for number in range(3)] == [0, 1, 2] and len(packets_read) < 20
        packets_read.clear()
        assert len(frames) > 60 and len(packets_read) == COUNT + 1


def test_stepping_back_and_forth_decodes_each_frame_about_once(tmp_path, packets_read):
    with Seeker(open_frames(encode(tmp_path / "a.mp4", film(COUNT), **H264 | {"g": "250"}))) as frames:
        frames.at(len(frames) - 1)
        packets_read.clear()
        for number in [*range(68, 40, -1), *range(40, 69)]:
            frames.at(number)
    assert len(packets_read) < 2 * COUNT


def test_a_missing_frame_is_named_and_the_pixels_are_the_callers(tmp_path):
    with Seeker(opened(tmp_path, "gaps")) as frames:
        for number in (-1, 3, 39, COUNT):
            with pytest.raises(InputError, match=f"no frame {number}: its frames are 0 to 69, with gaps"):
                frames.at(number)
        frames.at(2).pixels[:] = 0
        np.testing.assert_array_equal(frames.at(2).pixels, film(COUNT)[2])
        with pytest.raises(InputError, match="no frame 3"):
            frames.at(3)
        assert [exposure.number for exposure in frames.backwards(4)] == [2, 1, 0]
        assert [exposure.number for exposure in frames.forwards(3, 5)] == [5]


@pytest.mark.parametrize("name", ["fragments.mp4", "ffv1.mkv", "a.seq", "a.cptv", "a.y16"])
def test_a_cut_file_has_the_frames_before_the_cut(tmp_path, name):
    opened(tmp_path, name)
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3 | 1])
    footage, expected, found = open_frames(tmp_path / name, "96x72:uint16" if name == "a.y16" else None), [], []
    with pytest.raises(InputError, match="cut short") as error:
        expected.extend(footage.exposures())
    frames = Seeker(footage)
    with pytest.raises(InputError, match="cut short") as again:
        found.extend(frames.forwards(30))
    assert facts(found) == facts(expected[30:]) and str(again.value) == str(error.value)
    assert facts(frames.backwards(len(expected) - 1)) == facts(expected[::-1])


def test_damage_is_met_where_it_lies_and_spoils_no_frame_unseen(tmp_path):
    path = encode(tmp_path / "a.mp4", film(COUNT), **H264, bf="0")
    whole = facts(open_frames(path).exposures())
    with av.open(path) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux()][30]
    data = bytearray(path.read_bytes())
    data[start + size // 2 : start + size] = bytes(size - size // 2)
    path.write_bytes(data)
    frames, found = Seeker(open_frames(path)), []
    with pytest.raises(InputError, match="damaged"):
        found.extend(frames.backwards(COUNT - 1))
    assert facts(found) == whole[:35:-1] and facts([frames.at(29)]) == [whole[29]]
    with pytest.raises(InputError, match="damaged"):
        frames.at(33)


def test_threads_share_a_recording_through_seekers_of_their_own(tmp_path):
    footage = opened(tmp_path, "a.mp4")
    expected = facts(footage.exposures())

    def read(seed):
        with Seeker(footage) as frames:
            return sorted(facts(frames.at(number) for number in random.Random(seed).sample(range(COUNT), COUNT)))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(read, range(3))) == [expected] * 3


def test_reading_backwards_holds_a_bounded_part_of_a_video_without_key_frames(tmp_path):
    frames = [np.full((1024, 1024), number, np.uint8) for number in range(200)]
    path = encode(tmp_path / "a.mp4", frames, **H264 | {"g": "999", "preset": "ultrafast"})
    tracemalloc.start()
    try:
        assert [exposure.number for exposure in Seeker(open_frames(path)).backwards(199)] == list(range(200))[::-1]
        assert tracemalloc.get_traced_memory()[1] < 150 * 2**20
    finally:
        tracemalloc.stop()
