from datetime import timedelta

import pytest

from tests.site.support import imported, url
from tests.site.timing.steps import PLAIN, Preview, times
from webapp.actions.times import type_time
from webapp.races.sightings import record_sighting


def entries(race):
    return [
        (r.bib, r.name, r.status, str(r.wave), r.start, str(r.drop_point), r.drop_seconds)
        for r in race.runners.all()
    ]


@pytest.mark.parametrize("page", ["timing_csv", "timing_xlsx"])
def test_an_export_imports_unchanged_here_and_whole_elsewhere(editor, race, page):
    imported(race, PLAIN)
    point = race.points.first()
    race.points.update(cutoff_seconds=30 * 3600)
    wave = race.waves.create(name="Late", start=race.start + timedelta(hours=1))
    race.runners.create(bib="M4", name="=SUM(A1)", status="DNF", wave=wave)
    race.runners.create(bib="9", status="DNF", drop_point=point, drop_seconds=40000)
    race.runners.create(bib="0", start_offset_seconds=90)
    race.runners.create(name="Runner C", own_start=race.start - timedelta(hours=2))
    type_time(race.runners.get(bib="7"), point, "out", 36300.25, None)
    seen_at = race.start + timedelta(hours=26, microseconds=123456)
    record_sighting(race, point.place, "M4", "in", "typed", clock_time=seen_at)

    content = b"".join(editor.get(url(page, race)).streaming_content)
    assert b",=SUM" not in content
    assert "changes nothing" in Preview(editor, race, content).text
    copy = race.event.races.create(name="Copy", start=race.start)
    assert Preview(editor, copy, content).click_import()
    assert entries(copy) == entries(race)
    assert (times(copy), times(copy, "out")) == (times(race), times(race, "out"))
    assert list(copy.points.values_list("km", "cutoff_seconds")) == [(84, 108000), (100, 108000)]
