"""What a piece of work costs this process."""

import re
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import TypeVar

T = TypeVar("T")


class Stopwatch:
    """Times named stages. Of one that is run several times it gives the median."""

    def __init__(self) -> None:
        self._laps: dict[str, list[tuple[float, float]]] = defaultdict(list)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        yield
        self._laps[stage].append((time.perf_counter() - wall, time.process_time() - cpu))

    @property
    def seconds(self) -> dict[str, float]:
        return {stage: median(wall for wall, _ in laps) for stage, laps in self._laps.items()}

    @property
    def cpu_seconds(self) -> dict[str, float]:
        return {stage: median(cpu for _, cpu in laps) for stage, laps in self._laps.items()}

    @property
    def costs(self) -> dict[str, dict[str, float]]:
        return {
            stage: {"seconds": round(wall, 2), "cpu_seconds": round(self.cpu_seconds[stage], 2)}
            for stage, wall in self.seconds.items()
        }


def timed(work: Callable[[], object]) -> dict[str, float]:
    watch = Stopwatch()
    with watch("work"):
        work()
    return watch.costs["work"]


def with_allocated_mb(work: Callable[[], T]) -> tuple[T, int]:
    """The result, and the most that Python and NumPy had allocated for it at one time."""
    tracemalloc.start()
    try:
        return work(), round(tracemalloc.get_traced_memory()[1] / 1e6)
    finally:
        tracemalloc.stop()


def peak_memory_mb(pid: int | str = "self") -> int:
    """The most that a process has had resident, on Linux. `ru_maxrss` counts its parent's too."""
    return memory_mb("VmHWM", pid)


def memory_mb(field: str, pid: int | str = "self") -> int:
    """One of the sizes that proc_pid_status(5) names."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 // 10**6
