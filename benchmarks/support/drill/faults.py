"""What goes wrong. Each fault does its harm, lasts a while, and ends as it would by itself."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random

import psutil
from celery import Celery

from benchmarks.support.drill.stack import Stack
from webapp.jobs.broker import RUN_NEXT_TASK
from webapp.jobs.models import Queue

Fault = Callable[[Stack, Random], None]


def _last(random: Random) -> None:
    time.sleep(random.uniform(1, 3))


def _worker_machine(stack: Stack, random: Random) -> str:
    return random.choice([machine for machine in stack.commands if machine != "site"] or ["site"])


def _cut_power(stack: Stack, machine: str, random: Random) -> None:
    stack.kill(machine)
    _last(random)
    stack.start(machine)


def worker_killed(stack: Stack, random: Random) -> None:
    """The busier process of one machine, as when memory runs out."""
    machine, killed = _worker_machine(stack, random), False
    while not killed:
        stack.check_alive()
        with suppress(psutil.NoSuchProcess, ValueError):
            max(stack.workers(machine), key=lambda worker: worker.cpu_percent(0.2)).kill()
            killed = True


def worker_machine_killed(stack: Stack, random: Random) -> None:
    _cut_power(stack, _worker_machine(stack, random), random)


def web_server_killed(stack: Stack, random: Random) -> None:
    _cut_power(stack, "site", random)


def disk_full(stack: Stack, random: Random) -> None:
    with stack.disk.full():
        time.sleep(random.uniform(3, 5))


def postgres_restarted(stack: Stack, random: Random) -> None:
    stack.postgres.kill()
    _last(random)
    stack.postgres.start()


def redis_killed_and_emptied(stack: Stack, random: Random) -> None:
    """It hangs first, which is the worse of the two."""
    stack.redis.process.send_signal(signal.SIGSTOP)
    _last(random)
    stack.redis.kill()
    _last(random)
    stack.redis.start()


def messages_doubled(stack: Stack, random: Random) -> None:
    """Many times over, and under one id, as when Redis delivers again."""
    with Celery(broker=stack.redis.url, fixups=[], set_as_current=False) as app:
        for queue in Queue.values * random.randint(2, 20):
            app.send_task(RUN_NEXT_TASK, [queue], queue=queue, task_id=f"doubled-{queue}")


# There the web server's machine is also the workers'.
EMBEDDED: list[Fault] = [worker_killed, web_server_killed, disk_full]
FULL_STACK: list[Fault] = [
    *EMBEDDED,
    worker_machine_killed,
    postgres_restarted,
    redis_killed_and_emptied,
    messages_doubled,
]


def schedule(kinds: list[Fault], count: int, seed: int) -> list[Fault]:
    """Each kind as often as the others, in a seeded order."""
    return Random(seed).sample((kinds * count)[:count], count)
