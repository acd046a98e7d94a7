from typing import Any

from django.core.management import base

from ml.errors import InputError


class BaseCommand(base.BaseCommand):
    """A command that answers bad input with one sentence and a non-zero exit status."""

    # The checks load every view, which a command that prints a result has no use for.
    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise base.CommandError(str(error)) from error
