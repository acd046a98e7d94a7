"""Archives of the first release, which held no statements.

Their rows are stored as they are, and then go through the very migrations that convert that
release's database, with every query confined to the new event.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from types import SimpleNamespace
from typing import Annotated, Any

from django.apps import apps
from django.db import connection
from django.db.models import Model
from pydantic import AfterValidator

from webapp.archive import shapes, tables
from webapp.archive.values import Instant, reference, text
from webapp.footage.models import Passage, Scan
from webapp.races.models import Race, Sighting

_timing = import_module("webapp.races.migrations.0007_restate")
_footage = import_module("webapp.footage.migrations.0004_fill_statements")
_analysis = import_module("webapp.analysis.migrations.0003_fill_pins_and_notes")
_jobs = import_module("webapp.jobs.migrations.0003_coded_reasons")

# The fields that held something else, and those that are gone.
_FORMER_SHAPES: dict[str, dict[str, Any]] = {
    "timing_imports": {
        "summary": Annotated[text(), AfterValidator(_timing.recode_summary)],
        "journal": shapes.journal(
            Runner="bib name status wave drop_point drop_seconds own_start start_offset_seconds"
        ),
    },
    "scans": {"measured": shapes.MEASURED | None},
    "clips": {"doubt": text(200)},
    "passages": {
        "doubt": text(200),
        "decided_at": Instant | None,
        "sighting": reference(Sighting) | None,
    },
    "jobs": {"reason": Annotated[text(2000), AfterValidator(_jobs.recode_reason)]},
}
TABLES = [
    table.formerly(**_FORMER_SHAPES.get(table.name, {}))
    for table in tables.TABLES
    if table.name not in ("statements", "erasures")
]

# From each model that those migrations use to its event, unless the way is `race__event`.
_PATHS_TO_EVENT = {
    "Event": "pk",
    "Race": "event",
    "Sighting": "place__event",
    "Split": "point__race__event",
    "Recording": "event",
    "Scan": "recording__event",
    "Statement": "recording__event",
    "Passage": "scan__recording__event",
    "CameraSetup": "camera__place__event",
    "StudyFile": "study__race__event",
}


class _OneEvent:
    """Stands in for a migration's `apps`."""

    def __init__(self, event_id: int) -> None:
        self._event_id = event_id

    def get_model(self, *label: str) -> SimpleNamespace:
        model = apps.get_model(".".join(label))
        path = _PATHS_TO_EVENT.get(model.__name__, "race__event")
        return SimpleNamespace(objects=model.objects.filter(**{path: self._event_id}))


def upgrade(race: Race, rows_of: Callable[[type[Model]], Iterable[tuple[int, tables.Row]]]) -> None:
    """`rows_of` reads a table of the archive again, and gives each row with its id here."""

    def dropped(model: type[Model], *names: str) -> dict[int, tables.Row]:
        return {pk: {name: row.get(name) for name in names} for pk, row in rows_of(model)}

    event = _OneEvent(race.event_id)
    for step in _timing.STEPS:
        step(event, None)
    passages = dropped(Passage, "decided_by", "decided_at", "sighting")
    _footage.restate(event, dropped(Scan, "measured"), passages)
    _analysis.forwards(event, SimpleNamespace(connection=connection))
