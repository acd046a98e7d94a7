"""The stored reasons for a job's failure, other than the errors that its own work raises."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

UNEXPECTED_ERROR = Code(
    "jobs.unexpected_error",
    gettext_lazy("Something went wrong in Splitsight; retry, or see job {pk} in its log."),
)
WORKER_DIED = Code(
    "jobs.worker_died",
    gettext_lazy(
        "The worker died or hung {count} times on this; check the file and the free memory, "
        "then retry."
    ),
)
MACHINE_STOPPED = Code(
    "jobs.machine_stopped",
    gettext_lazy(
        "The worker's machine stopped {count} times on this; check its power and "
        "memory, then retry."
    ),
)
