"""A simulated loop race in which people have said something of every kind, for the fixtures."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
from django.core.files.base import ContentFile
from django.test import Client

from tests.site.api.steps import at, program, send
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import embedded_clip, imported, run_jobs, url
from webapp.accounts.models import User
from webapp.actions.retention import delete_expired_footage
from webapp.actions.stations import Typed, receive
from webapp.actions.teams import create_team
from webapp.footage.matching import match_clips
from webapp.races.models import Race
from webapp.sharing.models import Retention
from webapp.timing.plan import ALL, Consent

RACE = "Loop Hundred"
START = datetime(2024, 6, 29, 4, tzinfo=UTC)
COURSE = {"Hut": 20, "Col": 40, "Hut (lap 2)": 60, "Finish": 80}
HUT, COL, HUT_AGAIN, FINISH = COURSE
_BIBS = range(1, 27)
# How many points the files give a time at, for those who did not finish.
_REACHED = {5: 1, 6: 2, 7: 2, 8: 2, 9: 2, 10: 1, 11: 0, 12: 2, 13: 1, 14: 1, 15: 3, 16: 1, 17: 1}


def _seconds(bib, point):
    """Since the gun."""
    return COURSE[point] * 450 + bib * 120


def _timing_file(statuses, times=(), names=()):
    lines = [f"Bib,Name,Wave,Status,{','.join(COURSE)}"]
    for bib in _BIBS:
        reached = {point: _seconds(bib, point) for point in [*COURSE][: _REACHED.get(bib)]}
        seconds = (dict(times).get((bib, point), reached.get(point)) for point in COURSE)
        clock = (str(timedelta(hours=6, seconds=each)) if each else "" for each in seconds)
        name, wave = dict(names).get(bib, f"Runner Núñez {bib}"), "Late" * (bib > 24)
        lines.append(f"{bib},{name},{wave},{statuses.get(bib, '')},{','.join(clock)}")
    return "\n".join(lines)


class Story:
    """Whatever the API can do goes through it, as a program that follows the manual would."""

    def __init__(self, uploaded):
        """`uploaded(race, name)` stores a single runner's video, and returns its track."""
        self.uploaded, self.owner = uploaded, User.objects.create(email="loops@example.org")
        self.client = program(create_team("Loop team", self.owner))
        self.race = self.new_race(RACE, COURSE, time_zone="Europe/Madrid")
        self.fifty = self.new_race("Loop Fifty", {HUT: 20, FINISH: 50}, event=self.race.event_id)

    def tell(self):
        self.import_files()
        self.correct_times()
        self.report_bibs()
        self.edit_runners()
        self.upload_clips()
        self.film()
        self.import_later_files()
        self.let_footage_expire()
        run_jobs("default")
        return self.race

    def new_race(self, name, course, **given):
        points = [{"name": point, "km": km} for point, km in course.items()]
        body = {"name": name, "start": START.isoformat(), "points": points} | given
        return Race.objects.get(pk=send(self.client, "post", "/api/v1/races/", body)["id"])

    def post(self, path, **body):
        return send(self.client, "post", at(self.race, path), body)

    def patch(self, path, **body):
        return send(self.client, "patch", at(self.race, path), body)

    def runner(self, bib):
        return self.race.runners.get(bib=bib).pk

    def point(self, name):
        return self.race.points.get(name=name)

    def edit(self, entered_bib, /, **body):
        self.patch(f"runners/{self.runner(entered_bib)}/", **body)

    def type(self, bib, point, **times):
        self.post("splits/", runner=self.runner(bib), point=self.point(point).pk, **times)

    def report(self, bib, point, seconds):
        place, time = self.point(point).place_id, START + timedelta(seconds=seconds)
        return self.post("sightings/", place=place, bib=str(bib), clock_time=time.isoformat())["id"]

    def load(self, content, late_start="06:10", **consent):
        choices = {"time_kind": "clock", "wave:Late": f"2024-06-29T{late_start}"}
        # Times this regular could be taken for sums of the other columns.
        choices |= {f"column:{point}": "time_in" for point in COURSE if point in content}
        imported(self.race, content, choices, consent=Consent(**consent), user_id=self.owner.pk)

    def import_files(self):
        imported(self.race, "Bib,Name\n" + "\n".join(f"{n},Runner Núñez {n}" for n in _BIBS))
        self.statuses = {5: "DNF", 11: "DNS", 15: "Finished"}
        # Runner 4's time is impossibly soon, and so is runner 20's.
        self.times = {(4, COL): 9600, (20, COL): 11500}
        self.load(_timing_file(self.statuses, self.times | {(1, HUT): 9000}))
        self.load(_timing_file(self.statuses, self.times))
        self.patch(f"points/{self.point(COL).pk}/", cutoff_seconds=30000)

    def correct_times(self):
        self.type(2, HUT, in_seconds=9300, out_seconds=9500)
        self.type(3, COL, in_seconds=None)
        self.type(19, FINISH, in_seconds=None)
        self.type(21, HUT, in_seconds=11000)
        self.type(13, FINISH, in_seconds=40000)
        doubted = self.race.runners.get(bib="4").splits.get(point=self.point(COL))
        self.post(f"splits/{doubted.pk}/confirm/")

    def report_bibs(self):
        self.report(22, COL, _seconds(22, COL) + 900)
        self.post(f"sightings/{self.report(23, COL, _seconds(23, COL) + 900)}/choose/")
        self.report(24, COL, _seconds(24, COL) + 20)
        self.report(12, HUT, _seconds(12, HUT_AGAIN))
        self.report(11, HUT, -600)
        self.report(901, COL, 20000)
        self.post(f"sightings/{self.report(902, COL, 20100)}/settle/", runner=None)
        self.post(f"sightings/{self.report(903, COL, 20200)}/settle/", runner=self.runner(14))
        time, place = START + timedelta(seconds=19000), self.point(COL).place
        for taken_back in (False, True):
            entries = [Typed(f"key {bib}", bib, "in", time, taken_back) for bib in ("10", "904")]
            receive(self.race, place, entries, self.owner.pk)
        # A volunteer is first, and the file's time for the same visit comes later.
        receive(self.race, place, [Typed("key 16", "16", "in", time)], self.owner.pk)

    def edit_runners(self):
        self.edit(6, status="DNF", drop_point=self.point(COL).pk)
        self.edit(7, status="DNF", drop_seconds=21000)
        self.edit(8, status="DSQ")
        self.edit(9, drop_point=self.point(COL).pk, status="DNF")
        self.edit(9, status="")
        self.edit(1, name="Typed Name", own_start=(START + timedelta(seconds=30)).isoformat())
        self.post("runners/", bib="30", name="Never seen", status="DNF")
        self.post("runners/", bib="31", name="Said to have finished", status="finished")
        self.post("runners/", name="Without a bib")
        self.edit(24, bib="124")
        self.post(f"runners/{self.runner(18)}/move/", race=self.fifty.pk)

    def clip(self, race, name):
        track = self.uploaded(race, name)
        clip = race.clips.create(recording=track.recording, track=track)
        match_clips(race, race.clips.all())
        return clip.pk

    def upload_clips(self):
        names = ("Hut/1.mp4", "Hut/IMG_0001.mp4", "Hut/3.mp4", "Card/4.mp4", "Card/Hut 5.mp4")
        clips = [self.clip(self.race, name) for name in (*names, "Hut/905.mp4", "Loose/6.mp4")]
        self.patch(f"clips/{clips[1]}/", bib="2")
        self.patch(f"clips/{clips[2]}/", point=self.point(HUT_AGAIN).pk)
        (browser := Client()).force_login(self.owner)
        form = {"folder": "Card", "point": self.point(COL).pk}
        assert browser.post(url("place_folder", self.race), form).status_code == 302

    def passage(self, scan, seconds, bib=None):
        passage = read_passage(scan, seconds, bib and str(bib))
        passage.track.boxes = np.tile([0.4, 0.2, 0.6, 0.9], (25, 1)).tobytes()
        passage.track.still.save("previews/still.jpg", ContentFile(f"still {passage.pk}".encode()))
        return passage.pk

    def film(self):
        # The camera's clock is five minutes fast.
        scan = stored_scan(self.race, "Col/raw.mp4", START + timedelta(seconds=18300), 4000)
        bibs = (1, 2, 6, 7, 8, 9, 17, 26)
        seen = {bib: self.passage(scan, bib * 120, bib) for bib in bibs}
        unread, spectator, reopened, unnumbered, _ = (
            self.passage(scan, seconds) for seconds in (1440, 3500, 3600, 3700, 3800)
        )
        run_jobs("default")
        col = self.point(COL).pk
        without_bib = self.race.runners.get(bib="").pk
        for passage, runner in (
            *((seen[bib], self.runner(bib)) for bib in (2, 17, 26)),
            *((unread, self.runner(12)), (reopened, self.runner(13)), (unnumbered, without_bib)),
        ):
            self.post(f"passages/{passage}/confirm/", runner=runner, point=col)
        self.post(f"passages/{spectator}/not-a-runner/")
        self.post(f"passages/{reopened}/reopen/")
        self.post(f"passages/{seen[2]}/set-clock/")
        run_jobs("default")
        self.post(f"cameras/{scan.recording.camera_id}/take-splits/")
        self.post(f"runners/{self.runner(26)}/erase/")

        # One camera's offset is typed, and another's file has no time until a runner gives it one.
        scan = stored_scan(self.race, "Finish/raw.mp4", START + timedelta(seconds=36060), 4000)
        self.passage(scan, 240, 2)
        self.patch(f"cameras/{scan.recording.camera_id}/", clock_offset_seconds=-60)
        passage = self.passage(stored_scan(self.race, "Hut/raw.mp4"), 50)
        second_lap = self.point(HUT_AGAIN).pk
        self.post(f"passages/{passage}/confirm/", runner=self.runner(22), point=second_lap)
        self.post(f"passages/{passage}/set-clock/")
        run_jobs("default")

    def import_later_files(self):
        times = self.times | {(16, COL): 19030, (25, HUT): 12100}
        statuses, names = self.statuses | {10: "DNF"}, {3: "Renamed by a file"}
        self.load(_timing_file(statuses, times | {(2, HUT): 9400}, names), "06:20")
        late = "Bib,Start time,Hut\n21,06:05:00,09:20:00"
        self.load(late, "06:20", overwrite=frozenset([ALL]))

    def let_footage_expire(self):
        race = self.new_race("Years ago", {HUT: 20})
        imported(race, "Bib,Name,Hut\n1,Runner 1,2:00:00", {"time_kind": "elapsed"})
        clip = embedded_clip(race, "1", race.points.get(), 7200, has_split=False)
        clip.recording.file.save("recordings/long-ago", ContentFile(b"a video"))
        race.event.recordings.update(created_at=START)
        Retention.objects.create(race=race, last_day=date(2024, 12, 31))
        delete_expired_footage(race)
        assert race.event.recordings.get().file == ""
