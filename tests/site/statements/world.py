"""The small event that every sequence starts from: a loop and a shorter race, timed and filmed."""

from datetime import datetime

from ml.encoders.recipe import Recipe as RecipeValue
from ml.timing.model import Point
from tests.site.statements.filmed import upload, work
from tests.site.support import imported
from webapp.actions.races import create_race, create_race_and_event
from webapp.analysis.models import Analysis, Recipe

START = datetime.fromisoformat("2024-03-01T06:00")
PACE_SECONDS_PER_KM = 360
# The race time at the first point. The mat misses 104, and nobody wears 106 or 107 yet.
FIRST_SECONDS = {"101": 3660, "102": 3720, "103": 3780, "104": 3840, "105": 3901}
FIRST_SECONDS |= {"106": 4400, "107": 4500, "201": 3420, "202": 3700}
LONG = """Bib,Name,Wave,Hut,Ridge
101,Zaba Zaba,Red,1:01:00,2:01:00
102,Zebe Zebe,Red,1:02:00,2:02:00
103,Zibi Zibi,Blue,1:03:00,
104,Zobo Zobo,Blue,,2:04:00
105,Zubu Zubu,Blue,1:05:01,
"""
SHORT = """Bib,Name,Hut
201,Zaca Zaca,2024-03-01 07:07:00
202,Zece Zece,2024-03-01 07:11:40
"""


def build(team):
    course = [Point("Hut", 10), Point("Ridge", 20), Point("Hut (lap 2)", 30), Point("Finish", 40)]
    long = create_race_and_event(team, "Europe/Madrid", "Long", START, course)
    later = START.replace(minute=10)
    short = create_race(long.event, "Short", later, [Point("Hut", 10), Point("Finish", 20)])
    # Of another event, and so under another lock. It lends its model to the others.
    earlier = create_race_and_event(team, "UTC", "Earlier", None, course[:2])
    imported(long, LONG, {"time_kind": "elapsed"})
    imported(short, SHORT)
    for name in ("Hut/a.mp4", "Hut/b.mp4", "Ridge/101.mp4", "Day/102.mp4"):
        upload(long, name)
    value = RecipeValue("inflated-resnet18", "dis", "d" * 64, "r" * 64, None, "test")
    recipe = Recipe.objects.create(fingerprint=value.fingerprint, settings=vars(value))
    for race in (long, short, earlier):
        Analysis.objects.create(race=race, recipe=recipe)
        race.fitted_models.create(
            version=1, recipe=recipe, regressor="default", point_ids=[], library_versions={}
        )
    work()
    return long, short, earlier
