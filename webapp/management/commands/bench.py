import json
import pkgutil
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from ml.errors import InputError
from webapp.base.commands import BaseCommand
from webapp.demo.tables import tables


def _names() -> list[str]:
    """Each module directly under benchmarks/ is one, with a `run` that returns its figures."""
    modules = pkgutil.iter_modules([str(settings.BASE_DIR / "benchmarks")])
    return [module.name for module in modules if not module.ispkg]


class Command(BaseCommand):
    help = "Run the benchmarks, each beside its baseline."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "name", nargs="?", choices=_names() or None, help="by default, all but the long ones"
        )
        parser.add_argument("--json", action="store_true", help="in place of tables")
        parser.add_argument(
            "--videos", nargs="+", type=Path, metavar="VIDEO", help="for `clip`: your own clips"
        )
        parser.add_argument("--races", type=Path, metavar="FOLDER", help="for `attention`")

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.IS_CHECKOUT:
            raise CommandError("The benchmarks are not installed; use `./run bench` in a checkout.")
        if options["videos"] and options["name"] != "clip":
            raise CommandError("Only `bench clip` takes --videos.")
        if options["races"] and options["name"] != "attention":
            raise CommandError("Only `bench attention` takes --races.")
        if name := options["name"]:
            results = {name: self._run(name, *filter(None, [options["videos"], options["races"]]))}
        else:
            results = {name: self._among_others(name) for name in _names()}
        self.stdout.write(json.dumps(results) if options["json"] else "\n".join(tables(results)))
        if failed := [name for name, result in results.items() if "crashed" in result]:
            raise CommandError(f"These benchmarks crashed: {', '.join(failed)}.")

    def _run(self, name: str, *given: object) -> dict[str, Any]:
        self.stderr.write(f"Running {name}.", style_func=str)
        return import_module(f"benchmarks.{name}").run(*given)

    def _among_others(self, name: str) -> dict[str, Any]:
        """A long one, which sets `CPU_MINUTES`, is left out. One that fails costs no other's."""
        try:
            minutes = getattr(import_module(f"benchmarks.{name}"), "CPU_MINUTES", None)
            if minutes is None:
                return self._run(name)
            reason = f"It takes about {minutes} CPU minutes; run it with `./run bench {name}`."
        except InputError as error:
            reason = str(error)
        except Exception as error:
            self.stderr.write(traceback.format_exc(), style_func=str)
            return {"crashed": repr(error)}
        self.stderr.write(f"Skipping {name}. {reason}", style_func=str)
        return {"skipped": reason}
