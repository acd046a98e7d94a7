"""Run in a process of its own: stores rows as the first release did, and migrates them."""

import json
from datetime import UTC, datetime, timedelta

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import translation

from tests.site.timing.steps import everything, times
from webapp.actions.races import edit_race
from webapp.actions.times import rebuild_timing
from webapp.races.models import Race
from webapp.timing.undo import undo_import

START = datetime(2024, 3, 1, 6, tzinfo=UTC)
CHOSEN, REJECTED, SUPERSEDED = 1, 3, 4


def _store():
    model = MigrationExecutor(connection).migrate([("races", "0004_timing_stamp")]).apps.get_model
    team = model("accounts.Team").objects.create(name="Team")
    event = model("races.Event").objects.create(team=team, name="Ultra")
    race = event.races.create(name="Ultra", start=START)
    hut, finish = (
        race.points.create(name=name, order=order, place=event.places.create(name=name))
        for order, name in enumerate(["Hut", "Finish"], start=1)
    )
    record = race.imports.create(race=race, file_name="a.csv", summary="1,200 new times")

    def seen(runner, point, seconds, is_split=True, confirmed=False, **said):
        time = {"clock_time": START + timedelta(seconds=seconds)}
        said = {"source": "file", "bib": runner.bib, "place": point.place} | time | said
        sighting = runner.sightings.create(point=point, **said)
        if is_split:
            values = {"in_sighting": sighting, "in_seconds": seconds, "confirmed": confirmed}
            runner.splits.create(point=point, **values)
        return sighting

    typed = {"source": "typed", "point_is_inferred": True}
    seen(cleared := race.runners.create(bib="1", name="Núñez", status="finished"), hut, 3600)
    seen(cleared, finish, 7200, False, standing=REJECTED)
    seen(race.runners.create(bib="2"), finish, 7200, confirmed=True, standing=CHOSEN)
    seen(race.runners.create(bib="3", status="DNF"), hut, 3600, **typed)
    seen(race.runners.create(bib="4", drop_point=hut), hut, -60, **typed)
    seen(race.runners.create(bib="5"), hut, 3600, False, standing=REJECTED, **typed)
    race.runners.create(bib="6", status="finished", corrected_fields=["status"])
    replaced = race.runners.create(bib="7", status="DNF", drop_point=hut)
    old = seen(replaced, hut, 3600, False, standing=SUPERSEDED)
    seen(replaced, hut, 4000, timing_import=record)
    edits = [
        ["Runner", replaced.pk, "status", "", "DNF"],
        ["Runner", replaced.pk, "drop_point", None, hut.pk],
    ]
    record.journal = {"created": {}, "edits": edits, "superseded": [[old.pk, CHOSEN]]}
    record.save()
    hut.place.sightings.create(bib="9", elapsed_seconds=1, standing=REJECTED, **typed)


def _shown(race):
    statuses = race.runners.values_list("bib", "status", "drop_point__name")
    return {"runners": list(statuses), "times": sorted([*k, v] for k, v in times(race).items())}


def upgrade():
    _store()
    call_command("migrate", verbosity=0)
    race, migrated = Race.objects.get(), everything()
    found = {"migrated": _shown(race), "summary": race.imports.get().summary}
    found["folded"] = race.runners.get(bib="1").folded_name
    with translation.override("es"):
        found["spanish"] = race.imports.get().summary
    rebuild_timing(race)
    found["is_as_rebuilt"] = everything() == migrated
    edit_race(race, {"time_zone": "Asia/Tokyo"})
    found["in_another_zone"] = times(race)["1", "Hut"]
    undo_import(race.imports.get())
    print(json.dumps(found | {"undone": _shown(race)}))
