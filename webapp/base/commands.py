import argparse
import os
from pathlib import Path
from typing import Any

from django.core.management import base

from ml.errors import InputError
from ml.files import require_not_footage


class BaseCommand(base.BaseCommand):
    """A command that answers bad input with one sentence and a non-zero exit status."""

    # The checks load every view, which a command that prints a result has no use for.
    requires_system_checks = []
    _progress_line = ""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise base.CommandError(str(error)) from error

    def note(self, line: str) -> None:
        """On standard error, and not in the colour of errors."""
        self.stderr.write(line, style_func=str)

    def show_progress(self, stage: str, share_done: float) -> None:
        """A line on standard error for each quarter of a slow step, such as a download."""
        line = f"{stage}: {int(share_done * 4) * 25}%"
        if line != self._progress_line:
            self._progress_line = line
            self.note(line)


def output_path(text: str) -> Path:
    """An argument's type: refuses a file that cannot be written before the slow work, not after."""
    path = Path(text)
    is_writable = os.access(path if path.exists() else path.parent, os.W_OK)
    if path.is_dir() or not path.parent.is_dir() or not is_writable:
        raise argparse.ArgumentTypeError(f"{text} is not a file that can be written")
    try:
        require_not_footage(path)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path
