"""Every address that answers a GET in a `busy_race`, with its searches, orders and last pages."""

import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

from django.db import connection
from django.http import HttpResponseBase
from django.test import Client
from django.urls import reverse
from django.utils.http import urlencode
from rest_framework.fields import ChoiceField

from benchmarks.support.routes import Route, routes
from benchmarks.support.stored_race import NOW_SECONDS
from webapp.accounts.models import Role, User
from webapp.actions.keys import create_key
from webapp.actions.publishing import drop_cached_pages
from webapp.analysis.models import Embedding, Model, Prediction
from webapp.api.paging import MAX_PAGE_ROWS
from webapp.base.paging import ROWS_PER_PAGE
from webapp.board.leaderboard import SORTS
from webapp.footage.models import Passage, Statement
from webapp.footage.stages import STATES
from webapp.races.models import Race
from webapp.stations.models import Drop, Note

# Each of these takes a secret that is used up, or has nothing to show.
_NO_PAGES = {"first_account", "new_password", "upload", "volunteer_upload", "api:uploads-detail"}
_NO_PAGES |= {"api:unknown", "new_team"}
# The race's models here have no arrays.
_NO_PAGES |= {"api:models-file", "api:team-models-file"}
DOWNLOADS = {
    "timing_csv",
    "timing_xlsx",
    "leaderboard_csv",
    "results_csv",
    "api:splits-export",
    "api:schema",
}
_LAST_PAGE, _SEARCH = {"page": 10**9}, {"q": "Runner 1"}


class Address(NamedTuple):
    name: str
    path: str
    query: str

    def __str__(self) -> str:
        return f"{self.name}?{self.query}" if self.query else self.name


class Tour:
    """As the team's owner, by cookie on pages and by key in the API."""

    def __init__(self, race: Race) -> None:
        self.race, team = race, race.event.team
        user, _ = User.objects.get_or_create(email=f"owner{team.pk}@example.org")
        team.memberships.get_or_create(user=user, role=Role.OWNER)
        secret = create_key(team, "Benchmark", Role.OWNER)[1]
        self.client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {secret}"})
        self.client.force_login(user)
        self.things = _things(race)
        self._bibs = count(1)

    def get(self, address: Address) -> HttpResponseBase:
        response = self.client.get(f"{address.path}?{address.query}")
        response.getvalue()
        assert response.status_code < 400, (address, response)
        return response

    def addresses(self) -> Iterator[Address]:
        for name, route in routes().items():
            if name in _NO_PAGES:
                continue
            path = reverse(name, kwargs={key: self.things[key] for key in route.parameters})
            if name in DOWNLOADS or self.client.get(path).status_code != 405:
                for query in self._queries(name, route):
                    yield Address(name, path, urlencode(query, doseq=True))

    def change(self) -> None:
        """Also as if the published page's few seconds had run out."""
        self.type_a_bib()
        drop_cached_pages(self.race)

    def type_a_bib(self) -> None:
        """Each time another runner, who arrives now at the first point where they have no time."""
        number = next(self._bibs)
        bib, at_ms = str(1 + number % self.race.runners.count()), round(time.time() * 1000)
        entry = {"key": f"{number}-{at_ms}", "bib": bib, "side": "in", "at_ms": at_ms}
        station = reverse("station_entries", args=[self.race.pk, self._next_place(bib)])
        assert self.client.post(station, [entry], "application/json").status_code == 200

    def _next_place(self, bib: str) -> int:
        ahead = self.race.points.exclude(splits__in=self.race.runners.get(bib=bib).splits.all())
        return (ahead.first() or self.race.points.all()[0]).place_id

    def _queries(self, name: str, route: Route) -> list[dict[str, Any]]:
        things, point = self.things, {"point": self.things["point_id"]}
        if name.endswith("-list"):
            return [{}, *self._list_queries(route.view.cls)]
        versions = list(self.race.fitted_models.values_list("pk", flat=True))
        if name == "api:models-compare":
            return [dict(zip(("first", "second"), versions, strict=True))]
        shown = self.race.clips.order_by("pk").values_list("pk", flat=True)[:ROWS_PER_PAGE]
        by_name: dict[str, list[dict[str, Any]]] = {
            "runners": [_SEARCH, _LAST_PAGE, {"sort": "name"}],
            "board": [
                *(_SEARCH, {"q": things["bib"]}, point, {"at": NOW_SECONDS // 2}),
                *({"only": ""}, {"reason": "cutoff_at_risk", "all": "attention"}),
                *({"all": kind} for kind in ("attention", "arrivals", "drops")),
            ],
            "review_timing": [{"show": kind} for kind in ("doubted", "disputed", "unknown")],
            "clips": [_SEARCH, _LAST_PAGE, *({"state": each} for each in (*STATES, "unmatched"))],
            "clip_progress": [{"ids": ",".join(map(str, shown))}],
            "camera": [_LAST_PAGE],
            "leaderboard": [
                *(_SEARCH, _LAST_PAGE, point, {"sex": "F"}, {"print": ""}),
                *({"sort": f"-{key}"} for key in SORTS),
            ],
            "watch_list": [_LAST_PAGE],
            "model_versions": [{"compare": versions}],
            "race_trail": [{"q": "Bib 1"}, _LAST_PAGE, {"kind": "split"}],
            "results": [
                _SEARCH,
                _LAST_PAGE,
                point,
                {"sex": "F"},
                {"runner": things["runner_id"]},
                {"favourites": ",".join(str(things["runner_id"] - n) for n in range(5))},
            ],
            "webhook": [_LAST_PAGE],
        }
        return [{}, *by_name.get(name, [])]

    def _list_queries(self, resource: Any) -> list[dict[str, Any]]:
        """The largest page, a late one, and each filter."""
        queries: list[dict[str, Any]] = [{"limit": MAX_PAGE_ROWS}]
        last = self.things.get(resource.lookup_url_kwarg)
        if isinstance(last, int) and last > ROWS_PER_PAGE:
            queries.append({"cursor": last - ROWS_PER_PAGE})
        given = {
            **{"name": "Runner 1", "overdue": "true", "unknown_bib": "true", "context": "sb"},
            **{"category": "F 40-49", **_SEARCH},
            **{"at_seconds": NOW_SECONDS // 2, "since": "2000-01-01T00:00:00Z"},
        }
        for name, field in (resource.filters().fields if resource.filters else {}).items():
            value = given.get(name) or self.things.get(f"{name}_id") or self.things.get(name)
            choices = list(field.choices) if isinstance(field, ChoiceField) else []
            queries.append({name: choices[-1] if choices else value})
        return queries


def queries_of(work: Callable[[], object]) -> list[str]:
    """Without their parameters."""
    statements = []

    def note(execute: Callable[..., Any], statement: str, *rest: Any) -> Any:
        statements.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        work()
    return statements


def _things(race: Race) -> dict[str, Any]:
    """A value for each parameter that an address can have: mostly the last of its kind."""
    team = race.event.team
    passage = Passage.objects.filter(scan__race=race).latest("pk")
    clip = race.clips.filter(passage=None).latest("pk")
    runner, point, volunteer = clip.runner, clip.point, race.volunteer_links.get()
    assert runner and point
    webhook, invitation = team.webhooks.get(), team.invitations.get()
    rows = {
        "race": race,
        "team": team,
        "event": race.event,
        "member": team.memberships.get(),
        "invitation": invitation,
        "link": volunteer,
        "feed": (feed := race.event.feeds.get()),
        "mat": race.event.mats.latest("pk"),
        "note": Note.objects.filter(runner__race=race).latest("pk"),
        "drop": Drop.objects.filter(runner__race=race).latest("pk"),
        "scan": passage.scan,
        "camera": passage.scan.recording.camera,
        "passage": passage,
        "statement": Statement.objects.filter(race=race).latest("pk"),
        "deletion": race.deletions.latest("pk"),
        "runner": runner,
        "point": point,
        "place": point.place,
        "wave": race.waves.get(),
        "split": point.splits.latest("pk"),
        "sighting": point.sightings.latest("pk"),
        "import": race.imports.get(),
        "clip": clip,
        "track": clip.track,
        "recording": passage.scan.recording,
        "key": team.keys.latest("pk"),
        "webhook": webhook,
        "delivery": webhook.deliveries.latest("pk"),
        "job": race.jobs.exclude(clip=None).latest("pk"),
        "model": race.fitted_models.latest("pk"),
        "team_model": Model.objects.filter(team=team).latest("pk"),
        "prediction": Prediction.objects.filter(model__race=race).latest("pk"),
        "report": race.reports.latest("pk"),
        "study": race.studies.get(),
        "embedding": Embedding.objects.filter(clip__race=race).latest("pk"),
    }
    return {f"{name}_id": row and row.pk for name, row in rows.items()} | {
        "invitation_token": invitation.token,
        "volunteer_token": volunteer.token,
        "feed_token": feed.token,
        "runner_token": runner.link.token,
        "kind": "video",
        "file_name": "table1.csv",
        "bib": runner.bib,
        "sha256": clip.recording.sha256,
        "recipe": race.analysis.recipe_id,
    }
