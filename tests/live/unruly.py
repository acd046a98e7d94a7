"""Settings under which every job does what its arguments say, as a bad file would make it."""

import ctypes
import os
import signal
import time

from django.apps import AppConfig

from webapp.settings import *  # noqa: F403
from webapp.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, f"{__name__}.Unruly"]


def misbehave(job, progress):
    progress("Decoding", 0)
    habit = job.arguments.get("habit")
    if habit == "kills":
        os.kill(os.getpid(), signal.SIGKILL)
    elif habit == "hangs once" and not job.crashes:
        # In C and with the interpreter lock held, so that no thread of this process runs.
        ctypes.PyDLL(None).sleep(3600)
    elif habit == "hangs":
        time.sleep(3600)


class Unruly(AppConfig):
    name, label = "tests.live", "unruly"

    def ready(self):
        from workers.tasks import TASKS

        TASKS.update(dict.fromkeys(TASKS, f"{__name__}.misbehave"))
