"""A table of requests, each with the subjects that it touches and how to tell that it was kept."""

from collections.abc import Callable
from datetime import timedelta
from itertools import combinations_with_replacement
from typing import NamedTuple

from django.contrib import messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import QuerySet

from tests.site.api.steps import at, send
from tests.site.races.tabs import Tab
from tests.site.statements.filmed import GUN, VIDEOS, claim, work
from tests.site.support import url
from webapp.actions.deletion import delete_clip
from webapp.actions.verdicts import confirm
from webapp.analysis.models import Analysis
from webapp.footage.models import CameraSetup, Clip, Deletion, Passage, Recording, Scan, Statement
from webapp.footage.scans import match_again
from webapp.jobs.models import Job
from webapp.races.models import Camera, Event, Race, RecordingPoint, Runner, Sighting, TimingImport
from webapp.stations.models import Drop
from workers import runner as job_runner

MATCHING = "match the camera"
# It holds the other event's lock, so a later request may take its model away first.
LENDING = "lend to another event"
# These do not wait for the event's lock, so they may take effect before a request that holds it.
OVERTAKING = ("station entry", LENDING)
_WIDE = {"import": {"import", "undo import"}, "matching": {MATCHING}}


class Request(NamedTuple):
    subjects: set[str]
    # From a browser and a program to whether it was accepted.
    send: Callable[..., bool]
    # If it was kept, this has rows; or none, for a write that `removes`.
    rows: QuerySet
    # The subjects that it takes away, with whatever was said of them.
    removes: set[str]
    # The names of the requests that it may come after and replace, having no version to go by.
    overrules: set[str]

    def is_kept(self):
        return self.rows.all().exists() != bool(self.removes)

    def replaces(self, name, earlier):
        return bool(self.removes & {"race", *earlier.subjects}) or name in self.overrules


def _is_accepted(response):
    assert response.status_code < 500, f"status {response.status_code}"
    return response.status_code < 400


def _page(address, fields=None):
    def post(browser, program):
        browser.cookies.pop("messages", None)
        response = browser.post(address, fields or {})
        levels = [each.level for each in messages.get_messages(response.wsgi_request)]
        # A refused form comes back with its errors, and a saved one redirects.
        return (
            _is_accepted(response) and response.status_code == 302 and messages.ERROR not in levels
        )

    return post


def _api(method, path, body=None, **headers):
    return lambda browser, program: _is_accepted(
        getattr(program, method)(path, body or {}, "application/json", headers=headers)
    )


def _posted_file(path, name, content, **fields):
    def post(browser, program):
        file = SimpleUploadedFile(name, content)
        response = program.post(path, {"file": file, "name": name, **fields})
        # A video whose stored copy is purged as it arrives is asked for again.
        is_put_off = name in VIDEOS and response.status_code == 503 and "Retry-After" in response
        return not is_put_off and _is_accepted(response)

    return post


def ask_for_matching():
    """With the matcher's last opinion forgotten, so that the job has something to write."""
    Passage.objects.update(candidates=[], doubt="")
    match_again(Camera.objects.get())


def _match(browser, program):
    job = Job.objects.select_related("race__event").get(kind="match_camera")
    job_runner.run(claim(job))
    assert not Job.objects.filter(pk=job.pk, status=Job.Status.FAILED), "the job failed"
    return True


def table(races, browser, program):
    """All are about runner 101 of the long race, and what is around them."""
    race, short, earlier = races
    runner, other = race.runners.filter(bib__in=["101", "102"])
    hut, ridge, lap, _ = race.points.all()
    passage, decided = Passage.objects.filter(clip__runner__in=[runner, other])
    scan, camera, clip = passage.scan, Camera.objects.get(), runner.clips.get(passage=None)
    record, split = race.imports.get(), runner.splits.get(point=ridge)
    rival, unknown = (
        send(program, "post", at(race, "sightings/"), {"place": ridge.place_id, **report})["id"]
        for report in ({"bib": bib, "elapsed_seconds": 8000} for bib in ("101", "106"))
    )
    confirm(decided, other.pk, hut.pk, None)
    delete_clip(other.clips.get(passage=None))
    work()
    statement, deleted = Statement.objects.get(), Deletion.objects.get()
    requests = {}

    def add(name, subjects, sent, rows, removes="", overrules=()):
        subjects = {"race", *subjects.split()} if "race" in removes else set(subjects.split())
        requests[name] = Request(subjects, sent, rows, set(removes.split()), set(overrules))

    def form(address, field, changes):
        tab = Tab(browser, address, field)
        return _page(tab.action, tab.values | changes)

    def unchanged(method, path, body=None, operation=""):
        etag = program.get(at(race, path))["ETag"]
        return _api(method, at(race, path + operation), body, **{"If-Match": etag})

    def post(path, body=None):
        return _api("post", at(race, path), body)

    def delete(path):
        return _api("delete", at(race, path))

    own, own_page = Runner.objects.filter(pk=runner.pk), runner.get_absolute_url()
    own_path = f"runners/{runner.pk}/"
    add("rename", "runner import", form(own_page, "bib", {"name": "Zaza"}), own.filter(name="Zaza"))
    add(
        "patch name",
        "runner",
        unchanged("patch", own_path, {"name": "Zuzu"}),
        own.filter(name="Zuzu"),
    )
    add("drop", "runner import", form(own_page, "bib", {"status": "DNF"}), own.filter(status="DNF"))
    reported = _page(url("record_drop", race, runner.pk), {"reason": "tired"})
    add("drop from the board", "runner", reported, Drop.objects.filter(reason="tired"))
    dsq = {"status": "DSQ", "drop_point": lap.pk}
    add("disqualify", "runner lap", unchanged("patch", own_path, dsq), own.filter(status="DSQ"))
    add(
        "change bib",
        "runner bib import",
        form(own_page, "bib", {"bib": "106"}),
        own.filter(bib="106"),
    )
    entered = _page(url("runners", race), {"bib": "106", "name": "Zyzy"})
    add("add runner", "bib import", entered, Runner.objects.filter(name="Zyzy", bib="106"))
    add(
        "link runner",
        "runner",
        post("runner-links/", {"runner": runner.pk}),
        own.exclude(link=None),
    )
    everywhere = "runner time passage clip import"
    moved = _page(url("move_runner", race, runner.pk), {"race": short.pk})
    add("move", everywhere, moved, own.filter(race=short))
    add("delete runner", everywhere, _page(url("remove_runner", race, runner.pk)), own, "runner")
    erased = _page(url("erase_runner", race, runner.pk))
    add("erase", f"{everywhere} scan pin", erased, own, "runner time passage clip")

    sightings, here = Sighting.objects.all(), f"in_{ridge.pk}"
    chosen = sightings.filter(ruling=Sighting.Ruling.CHOSEN)
    typed = form(own_page, here, {here: "2:05:00"})
    add("type time", "time import", typed, chosen.filter(elapsed_seconds=7500))
    retyped = _page(url("settle_split", race, split.pk), {"in": "2:06:00", "initial-in": "2:01:00"})
    add("correct split", "time", retyped, chosen.filter(elapsed_seconds=7560))
    confirmed = unchanged("post", f"splits/{split.pk}/", operation="confirm/")
    # A correction that saw the same time as the confirmation did is the later word on it.
    add("confirm split", "time import", confirmed, chosen.filter(is_confirmed=True))
    picked = _page(url("choose_sighting", race, rival), {"in_use": split.in_sighting_id})
    add("choose sighting", "time import", picked, chosen.filter(pk=rival))
    for name in ("type time", "correct split", "choose sighting"):
        requests[name].overrules.add("confirm split")
    report = {"place": lap.place_id, "bib": "101", "elapsed_seconds": 10900}
    add("report", "time lap", post("sightings/", report), sightings.filter(elapsed_seconds=10900))
    instant = GUN + timedelta(seconds=7270)
    entry = [{"key": "k", "bib": "101", "side": "in", "at_ms": int(instant.timestamp() * 1000)}]

    def enter(browser, program):
        address = url("station_entries", race, ridge.place_id)
        # Its receipt says that the inbox has it, and one for a deleted race goes with that race.
        is_taken = _is_accepted(browser.post(address, entry, "application/json"))
        return is_taken and Race.objects.filter(pk=race.pk).exists()

    add("station entry", "time import", enter, sightings.filter(clock_time=instant))
    settled = post(f"sightings/{unknown}/settle/", {"runner": runner.pk})
    add("settle bib", "runner bib", settled, sightings.filter(pk=unknown, runner=runner))

    points, course = RecordingPoint.objects.filter(pk=lap.pk), url("course", race)
    cutoff = form(course, "form-0-name", {"form-2-cutoff_seconds": "9:00:00"})
    add("set cut-off", "lap import", cutoff, points.filter(cutoff_seconds=32400))
    cutoff = unchanged("patch", f"points/{lap.pk}/", {"cutoff_seconds": 1})
    add("patch cut-off", "lap", cutoff, points.filter(cutoff_seconds=1))
    renamed = form(course, "form-0-name", {"form-2-name": "Camp"})
    add("rename point", "lap import", renamed, points.filter(name="Camp"))
    add("remove point", "lap", delete(f"points/{lap.pk}/"), points, "lap")

    settings, this = url("race_settings", race), Race.objects.filter(pk=race.pk)
    started = form(settings, "start", {"start": "2024-03-01T06:02"})
    add("move start", "settings import", started, this.filter(wall_start__contains="06:02"))
    early = GUN - timedelta(minutes=5)
    add(
        "patch start",
        "settings",
        unchanged("patch", "", {"start": early}),
        this.filter(start=early),
    )
    zoned = _api("patch", f"/api/v1/events/{race.event_id}/", {"time_zone": "Europe/Athens"})
    add("correct zone", "settings import", zoned, Event.objects.filter(time_zone="Europe/Athens"))
    add("delete race", "", _page(url("remove_race", race), {"name": race.name}), this, "race")

    content = b"Bib,Name,Status,Ridge,Hut (lap 2)\n101,Zaba Zaba,DNS,,\n102,,,2:03:00,3:03:00\n"
    content = content.replace(b"DNS,,", b",2:01:30,")
    answers = '{"time_kind": "elapsed"}'
    importing = _posted_file(at(race, "timing-imports/"), "new.csv", content, answers=answers)
    add("import", "import", importing, TimingImport.objects.filter(file_name="new.csv"))
    undone = TimingImport.objects.filter(pk=record.pk)
    add("undo import", "import", delete(f"timing-imports/{record.pk}/"), undone, "nothing")

    said, review = Statement.objects.filter(seconds__lt=61), url("passage", race, passage.pk)
    for name, answer, kinds in (
        ("confirm passage", {"visit": f"{runner.pk}:{hut.pk}"}, ["runner", "clock"]),
        ("not a runner", {"action": "nobody"}, ["nobody"]),
        ("set clock from it", {"action": "clock"}, ["clock"]),
    ):
        subjects = "passage scan" + " import camera" * (kinds != ["nobody"])
        add(name, subjects, _page(review, answer | {"based_on": 0}), said.filter(kind__in=kinds))
    withdrawn = _page(url("withdraw_statement", race, statement.pk))
    add("withdraw", "scan", withdrawn, Statement.objects.filter(pk=statement.pk), "nothing")
    drawing, setups = url("camera", race, camera.pk), CameraSetup.objects.all()
    for name, top in (("draw line", 0), ("draw other line", 0.25)):
        rules = {"action": "rules", "rules": f'{{"line": [0.5, 1, 0.5, {top}]}}', "based_on": "{}"}

        def draw(browser, program, rules=rules):
            return _page(drawing, rules)(browser, program)

        add(name, "camera", draw, setups.filter(rules__line__3=top))
    offset = unchanged("patch", f"cameras/{camera.pk}/", {"clock_offset_seconds": -201})
    add("type offset", "camera", offset, setups.filter(typed_offset_seconds=-201))
    # That runner gives the very offset that the program saw, so its version still holds.
    requests["type offset"].overrules.add("set clock from it")

    def taken(browser, program):
        path = at(race, f"cameras/{camera.pk}/take-splits/")
        response = program.post(path, {}, "application/json")
        return _is_accepted(response) and response.json()["split_count"] > 0

    add("take splits", "camera scan", taken, Statement.objects.filter(kind="split"))
    scans, stamp = Scan.objects.filter(pk=scan.pk), GUN + timedelta(seconds=3600)
    timed = unchanged("patch", f"recordings/{scan.pk}/", {"camera_time": stamp})
    add("time recording", "scan", timed, scans.filter(camera_time=stamp))
    placed = {"place": ridge.place_id, "initial-place": hut.place_id}
    placed = _page(url("recording", race, scan.pk), placed | {"camera": "Hut"})
    add("place recording", "scan", placed, scans.filter(recording__camera__place=ridge.place_id))
    removed = _page(url("recording", race, scan.pk), {"action": "delete"})
    add("delete recording", "scan", removed, scans, "scan")

    clips, match = Clip.objects.filter(pk=clip.pk), url("match_clip", race, clip.pk)
    corrected = _page(match, {"bib": "103", "initial-bib": "101"})
    add("correct clip", "clip", corrected, clips.filter(bib="103"))
    repointed = unchanged("patch", f"clips/{clip.pk}/", {"point": lap.pk})
    add("place clip", "clip lap", repointed, clips.filter(point_is_chosen=True))
    add("delete clip", "clip", _page(url("remove_clip", race, clip.pk)), clips, "clip")
    scanned = post(f"recordings/{clip.recording_id}/scan/")
    add("scan instead", "clip", scanned, clips, "clip")
    gone, name = f"deletions/{deleted.pk}/", deleted.recording.name
    back = Clip.objects.filter(recording__name=name)
    add("restore", "deleted", post(gone + "restore/"), back)
    add(
        "purge",
        "deleted",
        delete(gone),
        Recording.objects.filter(pk=deleted.recording_id),
        "deleted",
    )
    add(
        "upload again",
        "deleted",
        _posted_file(at(race, "clips/"), name, VIDEOS[name].content),
        back,
    )

    for name, user, lender in (
        ("pin own", race, race),
        ("pin borrowed", race, earlier),
        (LENDING, earlier, race),
    ):
        model = lender.fitted_models.get()
        pinned = _page(url("model_versions", user), {"pin": model.pk, "pinned": ""})
        add(name, "pin", pinned, Analysis.objects.filter(race=user, pinned_model=model))
    requests["erase"].overrules.update(["pin own", LENDING])

    add(MATCHING, "passage scan camera settings", _match, Event.objects.all())
    for name in ("type time", "import", "undo import", "remove point", "change bib"):
        requests[name].subjects.add("matching")
    requests[MATCHING].subjects.add("matching")
    return requests


def conflicting(requests, in_both_orders):
    """Every pair that shares a subject, and each request against itself.

    Of the two orders, the harder is that in which the subject is removed first.
    """
    for number, pair in enumerate(combinations_with_replacement(requests, 2)):
        one, other = (requests[name] for name in pair)
        # A file or a job is about many things, which conflict with it but not with each other.
        shared = (one.subjects & other.subjects) - {
            subject for subject, names in _WIDE.items() if not names & set(pair)
        }
        is_everything = "race" in one.removes | other.removes
        if pair == (MATCHING,) * 2 or not (shared or is_everything or one is other):
            continue
        orders = list(dict.fromkeys([pair, pair[::-1]]))
        if in_both_orders or "undo import" in pair:
            yield from orders
        elif bool(one.removes) != bool(other.removes) or is_everything:
            yield pair if one.removes and "race" not in other.removes else pair[::-1]
        else:
            yield orders[number % len(orders)]
