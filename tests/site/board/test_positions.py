import pytest

from ml.timing.model import Point
from tests.site.api.steps import at, listed, program
from tests.site.races.routes import give_route
from tests.site.support import imported
from webapp.races.course import add_point


def test_a_runner_moves_along_the_route_by_their_forecast(team, bare_race):
    def positions(hours):
        rows = listed(program(team), at(bare_race, f"forecasts/?at_seconds={hours * 3600}"))
        return {row["bib"]: row["route_km"] for row in rows}

    for order, point in enumerate([Point("Top", 10), Point("Hut", 20), Point("Finish", 40)]):
        add_point(bare_race, point, order)
    field = "".join(f"{bib},1:{bib}:00,2:{bib}:00,4:{bib}:00\n" for bib in range(10, 40))
    table = f"Bib,Top,Hut,Finish\n{field}7,3:00:00,5:00:00,9:00:00\n8,1:20:00,,"
    imported(bare_race, table, {"time_kind": "elapsed"})
    assert set(positions(3).values()) == {None}
    give_route(bare_race, 40)
    assert positions(3)["7"] == pytest.approx(10, abs=0.1)
    assert 12 < positions(3.5)["7"] < positions(4)["7"] < 20
    late = positions(6)
    assert (late["8"], late["10"]) == (pytest.approx(10, abs=0.1), None)
