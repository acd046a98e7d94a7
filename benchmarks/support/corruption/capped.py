"""Trying cases one after another in a child process, which is replaced if one of them ends it."""

import resource
import signal
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import NamedTuple

from benchmarks.support.timed import memory_mb, peak_memory_mb

CPU_SECONDS = 30
MEMORY_MB = 2000
# For a case that waits for ever without computing.
_WALL_SECONDS = 600


class Ending(NamedTuple):
    refusal: str = ""
    fault: str = ""
    cpu_seconds: float = 0
    peak_mb: float = 0


def endings(attempt: Callable[[int], str], seeds: Iterable[int]) -> Iterator[Ending]:
    waiting, context = deque(seeds), get_context("fork")
    while waiting:
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=_attempt_each, args=(attempt, waiting, sender))
        child.start()
        sender.close()
        try:
            while True:
                yield receiver.recv()
                waiting.popleft()
        except EOFError:
            child.join()
        if child.exitcode and waiting:
            cause = signal.strsignal(-child.exitcode) if child.exitcode < 0 else child.exitcode
            yield Ending(fault=f"Its process ended: {cause}")
            waiting.popleft()


def _attempt_each(attempt: Callable[[int], str], seeds: Iterable[int], sender: Connection) -> None:
    # A forked child begins with all that its parent holds, which is no case's doing.
    inherited_mb = peak_memory_mb()
    # Higher than the cap, since a decoder that is denied memory reports mere damage.
    resource.setrlimit(resource.RLIMIT_DATA, ((memory_mb("VmData") + 2 * MEMORY_MB) * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        signal.alarm(_WALL_SECONDS)
        began, refusal, fault = time.process_time(), "", ""
        try:
            refusal = attempt(seed)
        except BaseException:  # A panic in a library written in Rust is no Exception.
            fault = traceback.format_exc()
        if (peak_mb := peak_memory_mb() - inherited_mb) > MEMORY_MB:
            fault = f"It took {peak_mb} MB."
        sender.send(Ending(refusal, fault, time.process_time() - began, peak_mb))
        if fault:
            return
