"""The `splitsight` command, which is also what manage.py and ./run start."""

import ast
import os
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.core.management import BaseCommand, ManagementUtility, get_commands

from ml import __version__
from ml.errors import InputError

_INTERRUPTED_STATUS = 130
# The libraries' commands that expect tables, by how their names begin. Ours migrate by themselves.
_NEED_TABLES = ("axes_", "changepassword", "clearsessions", "dumpdata", "loaddata")


def main() -> None:
    # Another project's value may be in the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    arguments = sys.argv[1:]
    if arguments in (["--version"], ["version"]):
        print(f"Splitsight {__version__}")
        return
    if arguments in (["-h"], ["--help"]):
        arguments = ["help"]
    elif not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    try:
        _Utility(["run" if settings.IS_CHECKOUT else "splitsight", *arguments]).execute()
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED_STATUS)


class _Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        command = super().fetch_command(subcommand)
        if self.argv[1].startswith(_NEED_TABLES):
            from webapp.base.database import (
                migrate,  # `--version` does without Django's database layer
            )

            migrate()
        return command

    def main_help_text(self, commands_only: bool = False) -> str:
        """Our commands with what each does, in place of Django's bare list of all of them."""
        if commands_only:
            return super().main_help_text(commands_only)
        program = "./run" if settings.IS_CHECKOUT else "splitsight"
        rows = [
            textwrap.fill(
                _summary(app, name), 100, initial_indent=f"  {name:16}", subsequent_indent=" " * 18
            )
            for name, app in sorted(get_commands().items())
            if app in ("webapp", "workers")
        ]
        return "\n".join(
            [
                f"Usage: {program} [COMMAND] [OPTIONS]",
                "With no command, it serves the site.\n",
                *rows,
                f"\n`{program} help COMMAND` gives a command's options.",
                f"`{program} help --commands` lists Django's own commands too.",
            ]
        )


def _summary(app: str, name: str) -> str:
    """Read from the source, since importing every command would load torch for seconds."""
    spec = find_spec(f"{app}.management.commands.{name}")
    assert spec and spec.origin
    for node in ast.walk(ast.parse(Path(spec.origin).read_bytes())):
        match node:
            case ast.Assign([ast.Name("help")], ast.Constant(str(summary))):
                return summary
    return ""
