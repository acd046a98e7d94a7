"""How many video jobs this machine takes on at once."""

import os
from contextlib import suppress
from pathlib import Path

_CORES_EACH = 2
_BYTES_EACH = 4 * 1024**3
_MOST_PROCESSES = 8
# Estimates, for CUDA's own context, the networks and a few clips; and for the networks and patches.
_GPU_BYTES_EACH = 4 * 1024**3
_LEAST_GPU_BYTES = 1024**3


def usable_cores() -> int:
    from joblib import cpu_count  # slow to import, and `help` loads every command

    # It heeds the affinity mask and a container's quota.
    return int(cpu_count(only_physical_cores=True))


def usable_memory_bytes() -> int:
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # A container's limit, which reads "max" if it has none.
    with suppress(OSError, ValueError):
        return min(installed, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return installed


def video_processes(cores: int, memory_bytes: int) -> int:
    return max(1, min(cores // _CORES_EACH, memory_bytes // _BYTES_EACH, _MOST_PROCESSES))


def gpu_processes(free_bytes: int) -> int:
    return max(1, free_bytes // _GPU_BYTES_EACH) if free_bytes >= _LEAST_GPU_BYTES else 0
