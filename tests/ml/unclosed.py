"""Files as a camera leaves them when its battery goes flat."""

from fractions import Fraction

import av
import numpy as np

SAMPLES_A_SECOND = 48000
ENCODER_OPTIONS = {
    "libx264": {"preset": "superfast", "x264-params": "keyint=20:bframes=3:b-adapt=0:slices=2"},
    "libx265": {
        "preset": "ultrafast",
        "x265-params": "keyint=20:bframes=3:b-adapt=0:pools=none:log-level=none",
    },
}


def film(path, frames, codec="libx264", sound="aac", loudness=0.3, fps=25):
    """With B-frames, and with sound between the pictures."""
    rng = np.random.default_rng(0)
    with av.open(path, "w") as container:
        pictures = container.add_stream(codec, fps, dict(ENCODER_OPTIONS[codec]))
        pictures.height, pictures.width = frames[0].shape[:2]
        audio = container.add_stream(sound, SAMPLES_A_SECOND, layout="mono")
        for index, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, fps)
            container.mux(pictures.encode(frame))
            noise = rng.normal(0, loudness, (1, SAMPLES_A_SECOND // fps)).astype(np.float32)
            samples = av.AudioFrame.from_ndarray(noise, "flt", "mono")
            samples.sample_rate, samples.pts = SAMPLES_A_SECOND, index * noise.size
            container.mux(audio.encode(samples))
        container.mux(pictures.encode() + audio.encode())
    return path


def unclosed_bytes(path):
    """All of the file's data, under a header with no size, and no index."""
    content, position = path.read_bytes(), 0
    while True:
        size, header_bytes = int.from_bytes(content[position : position + 4]), 8
        if size == 1:
            size, header_bytes = int.from_bytes(content[position + 8 : position + 16]), 16
        if content[position + 4 : position + 8] == b"mdat":
            before = content[:position].replace(b"moov", b"free")
            header = bytes(4) + b"mdat" + bytes(header_bytes - 8)
            return before + header + content[position + header_bytes : position + size]
        position += size
