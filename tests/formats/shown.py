"""What a site shows through its API, exports and pages, and how that differs from a record of it.

The version that writes a fixture makes the record, so this uses only what the manual promises.
"""

import csv
import io
import re
from collections import Counter
from operator import itemgetter

from django.db import transaction
from django.test import Client
from django.urls import reverse

from tests.formats.summary import addresses, links, visitor
from tests.site.api.steps import at
from webapp.archive.importing import import_race
from webapp.races.models import Race

_OF_A_TEAM = "events races webhooks deliveries"
_OF_TIMING = "points waves runners sightings splits timing-imports"
_OF_A_RACE = f"""{_OF_TIMING} places cameras recordings tracks clips passages embeddings models
    models/status reports predictions leaderboard studies jobs forecasts forecasts/points watch-list
    privacy/status runner-links volunteer-links changes"""
_WITH_TIMES = ("runners", "runner", "leaderboard", "results", "watch_list")
_SINCE_THEN = ("overdue_seconds", "quiet_seconds", "is_silent")
_ROW_KEY = re.compile(r"\d+|#.*")
_TIME = re.compile(r"(?<![\d:T])\d+:\d\d:\d\d\b")


def _program(race, secrets):
    return Client(headers={"Authorization": f"Bearer {secrets[race.event.team.name]}"})


def _answer(client, path):
    """A list's rows by their ids, so that a row more or less shows as just that."""
    body = client.get(path).json()
    if "results" not in body:
        return body
    rows = body["results"]
    while body["next"]:
        rows += (body := client.get(body["next"]).json())["results"]
    return {str(row.get("id", row.get("runner", n))): row for n, row in enumerate(rows)}


def answers(race, secrets, resources=_OF_A_RACE):
    client = _program(race, secrets)
    return {name: _answer(client, at(race, f"{name}/")) for name in resources.split()}


def _exports(race):
    def rows(page):
        content = visitor(race).get(reverse(page, args=[race.pk])).getvalue().decode("utf-8-sig")
        return {str(n): row for n, row in enumerate(csv.DictReader(io.StringIO(content)))}

    return {page: rows(page) for page in ("timing_csv", "leaderboard_csv")}


def _pages(race, secrets, paths):
    """Each one's status and, on those that list times, the times."""
    member, program, found = visitor(race), _program(race, secrets), {}
    for path, name in (paths or addresses(race)).items():
        response = (program if name.startswith("api:") else member).get(path)
        content = response.getvalue()
        found[path] = {"name": name, "status": response.status_code}
        if name in _WITH_TIMES:
            found[path]["times"] = dict.fromkeys(_TIME.findall(content.decode()), True)
    return found


def opened(secrets, record=None):
    """By race. With a `record`, its addresses are the ones that are visited."""
    shown = {"links": {link: Client().get(link).status_code for link in links()}}
    for race in Race.objects.order_by("pk"):
        client, before = _program(race, secrets), record and record[race.name]["pages"]
        team = {name: _answer(client, f"/api/v1/{name}/") for name in _OF_A_TEAM.split()}
        shown |= {race.event.team.name: team, race.name: answers(race, secrets) | _exports(race)}
        paths = before and {path: page["name"] for path, page in before.items()}
        shown[race.name]["pages"] = _pages(race, secrets, paths)
    return shown


@transaction.atomic
def undone(race, secrets, count):
    """The race's timing after undoing each of its last imports. Nothing is kept."""
    shown = {}
    for number, record in enumerate(race.imports.order_by("-pk")[:count], start=1):
        response = _program(race, secrets).delete(at(race, f"timing-imports/{record.pk}/"))
        assert response.status_code == 204, response.content
        shown[f"undo {number}"] = answers(race, secrets, _OF_TIMING)
    transaction.set_rollback(True)
    return shown


def moved(path, team, secrets):
    race = import_race(path, team)
    return race, answers(race, secrets) | _exports(race)


def _by_subject(name, rows):
    """Rows whose ids or places may differ are known by what they are about."""
    counts = Counter()

    def numbered(subject):
        counts[subject] += 1
        return f"{subject} {counts[subject]}"

    subject_of = {
        "runners": itemgetter("bib"),
        "forecasts": itemgetter("bib"),
        "timing_csv": itemgetter("Bib"),
        "splits": lambda row: f"{row['bib']} at {row['point']}",
        "jobs": lambda row: numbered(row["kind"]),
        "changes": lambda row: numbered(row["kind"]),
    }.get(name)
    if not subject_of:
        return rows
    dropped = {"splits": ["id"], "changes": ["id"], "jobs": ["id", "url", "outlook"]}.get(name, [])
    keyed = {f"#{subject_of(row)}": omit(row, dropped) for row in rows.values()}
    assert len(keyed) == len(rows)
    return keyed


def omit(row, names):
    return {name: value for name, value in row.items() if name not in names}


def comparable(shown, name=""):
    """Without what turns on the time of asking."""
    if isinstance(shown, list):
        return [comparable(each) for each in shown]
    if not isinstance(shown, dict):
        return shown
    is_moving = shown.get("new") == "Imported from an archive"
    kept = omit(_by_subject(name, shown), [*_SINCE_THEN, *["at"] * is_moving])
    return {key: comparable(value, key) for key, value in kept.items()}


def differences(record, found, path=""):
    """By path, the recorded value and the found one. More keys are no difference; more rows are."""
    if isinstance(record, list) and isinstance(found, list) and len(record) == len(found):
        record, found = dict(enumerate(record)), dict(enumerate(found))
    if not (isinstance(record, dict) and isinstance(found, dict)):
        are_numbers = all(isinstance(each, float) for each in (record, found))
        is_same = record == found or (are_numbers and abs(record - found) < 1e-6)
        return {} if is_same else {path: [record, found]}
    differing = {}
    for key in [
        *record,
        *(key for key in found if key not in record and _ROW_KEY.fullmatch(str(key))),
    ]:
        pair = record.get(key, "(absent)"), found.get(key, "(absent)")
        differing |= differences(*pair, f"{path}/{key}".lstrip("/"))
    return differing
