"""Small recordings for the tests of footage and of `track`."""

import cv2
import numpy as np
import pytest

from vot_trackers import InputError, open_frames
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.images import write_image


def film(count=8, dtype=np.uint8):
    """Two warm textured squares, at `box(index)` and `box(index, 1)`, on a noisy 96x72 ground."""
    random = np.random.default_rng(0)
    frames, skins = random.integers(40, 60, (count, 72, 96)), random.integers(150, 250, (2, 4, 4))
    for index, frame in enumerate(frames):
        for target, skin in enumerate(skins):
            x, y, w, h = box(index, target)
            frame[y : y + h, x : x + w] = np.kron(skin, np.ones((4, 4), int))
    offset, gain = {"uint8": (0, 1), "uint16": (7000, 1)}.get(np.dtype(dtype).name, (-5, 0.1))
    return (offset + gain * frames).astype(dtype)


def box(index, target=0):
    step = 2 * abs((index + 20) % 40 - 20)
    return (70 - step, 48, 16, 16) if target else (10 + step, 10, 16, 16)


def write_folder(folder, frames, pattern="{:08d}.png", first=1):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, first):
        write_image(folder / pattern.format(number), frame)
    return folder


def write_video(path, frames, codec="FFV1", fps=12):
    """Lossless by default, and 16-bit if the frames are."""
    depth = cv2.CV_16U if frames.dtype == np.uint16 else cv2.CV_8U
    settings = [cv2.VIDEOWRITER_PROP_DEPTH, depth, cv2.VIDEOWRITER_PROP_IS_COLOR, int(frames.ndim == 4)]
    size = frames.shape[2], frames.shape[1]
    plain = path.with_name(f"plain{path.suffix}")  # OpenCV crashes on a name that is not UTF-8.
    writer = cv2.VideoWriter(str(plain), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), fps, size, settings)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return plain.rename(path)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def encode(target, frames, codec="ffv1", pixels="gray16le", times=None, form=None, options=None, **settings):
    """A video by PyAV, from arrays or its own frames. `times` are in frames, and may leave some out."""
    with av.open(target if hasattr(target, "write") else str(target), "w", form, options=options) as container:
        stream = container.add_stream(codec, 25, settings)
        for time, frame in zip(times or range(len(frames)), frames, strict=True):
            if isinstance(frame, np.ndarray):
                kind = "bgr24" if frame.ndim == 3 else "gray" if frame.dtype == np.uint8 else "gray16le"
                frame = av.VideoFrame.from_ndarray(frame, kind)
            if not (encoder := stream.codec_context).is_open:
                encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, pixels
            frame.pts = time
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return target


def read_until_error(source, cause, **settings):
    """The frames that come before an error which matches `cause`."""
    frames = []
    with pytest.raises(InputError, match=cause):
        frames.extend(open_frames(source, **settings))
    return frames


def table(text):
    return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1, ndmin=2)
