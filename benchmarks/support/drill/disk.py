"""A small disk that can really be filled, without root and without touching the machine's own.

It is a tmpfs in a Linux namespace, which ends with the last process in it.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.support.servers import program
from ml.errors import InputError

# Live footage is refused when under 1 GB is free.
_SIZE = "1800m"
_MOUNT_AND_WAIT = f'mount -t tmpfs -o size={_SIZE} tmpfs "$0" && echo mounted && read -r _'


class SmallDisk:
    def __init__(self, folder: Path, holder_pid: int) -> None:
        self.folder = folder
        # Only a command that starts with these words sees the disk at that path.
        self.entering = [
            *(program("nsenter"), f"--target={holder_pid}"),
            *("--user", "--mount", "--preserve-credentials", f"--wd={Path(__file__).parents[3]}"),
        ]
        self.seen_from_outside = Path(f"/proc/{holder_pid}/root{folder}")

    @contextmanager
    def full(self) -> Iterator[None]:
        """To the last byte."""
        filler = self.seen_from_outside / "filler"
        try:
            with filler.open("wb", buffering=0) as file, suppress(OSError):
                while True:
                    file.write(bytes(1 << 20))
            yield
        finally:
            filler.unlink()


@contextmanager
def small_disk(folder: Path) -> Iterator[SmallDisk]:
    folder.mkdir()
    unshare = [program("unshare"), "--user", "--map-root-user", "--mount"]
    command = [*unshare, "sh", "-c", _MOUNT_AND_WAIT, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not (holder.stdout and holder.stdout.readline()):
            raise InputError("The drill's disk needs Linux with user namespaces allowed.")
        yield SmallDisk(folder.resolve(), holder.pid)
