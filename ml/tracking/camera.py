"""A hand-held camera's own motion. When it pans with a runner, it is the marshal who moves."""

import cv2
import numpy as np

from ml.tracking.tracks import Track

_GRID_STEP_PIXELS = 24
_LEAST_POINTS = 12


class CameraPath:
    """Fed frames in order; then says where a box would be had the camera stayed still."""

    def __init__(self) -> None:
        self._previous: np.ndarray | None = None
        # Per step: the frame's number, and where grid points were before and are now.
        self._steps: list[tuple[int, np.ndarray, np.ndarray]] = []

    def add(self, frame: int, rgb: np.ndarray) -> None:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        if self._previous is not None:
            start, step = _GRID_STEP_PIXELS // 2, _GRID_STEP_PIXELS
            grid = np.mgrid[start : grey.shape[1] : step, start : grey.shape[0] : step]
            before = grid.reshape(2, -1).T.astype(np.float32, order="C")
            if len(before) >= _LEAST_POINTS:
                now, followed, _ = cv2.calcOpticalFlowPyrLK(
                    self._previous, grey, before, before.copy(), winSize=(11, 11)
                )
                kept = followed.ravel() == 1
                self._steps.append((frame, before[kept], now[kept]))
        self._previous = grey

    def drift(self, tracks: list[Track], stop: int, start: int = 0) -> np.ndarray:
        """Per frame, the (x, y, zoom) that maps a pixel p to (x, y) + zoom * p in the first."""
        people: dict[int, list[np.ndarray]] = {}
        for track in tracks:
            for frame, box in zip(track.frames, track.boxes, strict=True):
                people.setdefault(frame, []).append(box)
        frames, poses = [start], [np.array([0.0, 0.0, 1.0])]
        for frame, before, now in self._steps:
            boxes = np.reshape(people.get(frame, []), (-1, 1, 4))
            scenery = ~((now >= boxes[..., :2]) & (now <= boxes[..., 2:])).all(-1).any(0)
            pose = poses[-1]
            if scenery.sum() >= _LEAST_POINTS:
                step, _ = cv2.estimateAffinePartial2D(
                    now[scenery], before[scenery], ransacReprojThreshold=1
                )
                if step is not None:
                    zoom = np.hypot(step[0, 0], step[1, 0])
                    pose = np.r_[pose[:2] + pose[2] * step[:, 2], pose[2] * zoom]
            frames.append(frame)
            poses.append(pose)
        every_frame = np.arange(start, stop)
        return np.column_stack([np.interp(every_frame, frames, v) for v in np.transpose(poses)])
