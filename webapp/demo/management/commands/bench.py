import json
import pkgutil
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from webapp.commands import BaseCommand


def _names() -> list[str]:
    """Each module directly under benchmarks/ is one, with a `run` that returns its figures."""
    modules = pkgutil.iter_modules([str(settings.BASE_DIR / "benchmarks")])
    return [module.name for module in modules if not module.ispkg]


class Command(BaseCommand):
    help = "Run the benchmarks, each beside its baseline."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", choices=_names(), help="all of them by default")
        parser.add_argument("--json", action="store_true", help="on one line, not indented")

    def handle(self, *args: Any, **options: Any) -> None:
        results = {}
        for name in [options["name"]] if options["name"] else _names():
            self.stderr.write(f"Running {name}.", style_func=str)
            results[name] = import_module(f"benchmarks.{name}").run()
        self.stdout.write(json.dumps(results, indent=None if options["json"] else 2))
