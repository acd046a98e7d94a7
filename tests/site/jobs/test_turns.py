from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from tests.site.jobs.steps import another_teams_race
from webapp.jobs import turns
from webapp.jobs.kinds import scan_priority
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from workers import capacity, claims


@pytest.fixture
def work(monkeypatch):
    """Works the video queue on a clock that only jobs move. Returns the jobs in their order."""
    clock = [timezone.now() + timedelta(minutes=1)]
    monkeypatch.setattr(claims, "database_now", lambda: clock[0])

    def work(count, seconds_of=lambda job: 1):
        done = []
        for _ in range(count):
            done.append(claims.claim_next("video"))
            clock[0] += timedelta(seconds=seconds_of(done[-1]))
            claims.finish(done[-1])
        return done

    return work


def pile(race, kind, count, **options):
    return [enqueue(kind, race.pk, key=f"{count}/{n}", **options) for n in range(count)]


def test_one_teams_urgent_stream_does_not_starve_anothers_previews(race, work):
    pile(race, "embed", 20)
    previews = pile(another_teams_race(), "preview", 3)
    assert set(previews) <= set(work(6))


def test_a_team_gains_nothing_by_having_more_races(race, work):
    for name in "abc":
        pile(race.event.races.create(name=name), "embed", 5)
    assert set(pile(another_teams_race(), "embed", 3)) <= set(work(6))


def test_teams_share_time_and_not_the_count_of_jobs(race, work):
    pile(race, "scan_part", 5)
    pile(another_teams_race(), "embed", 70)
    seconds = {"scan_part": 40, "embed": 2}
    kinds = [job.kind for job in work(62, lambda job: seconds[job.kind])]
    assert kinds.count("scan_part") * 40 == pytest.approx(kinds.count("embed") * 2, abs=40)


def test_short_work_passes_a_ten_hour_recording(race, work):
    pile(race, "scan_part", 30, priority=scan_priority(300))
    short = [
        *pile(race, "embed", 1),
        *pile(race, "scan_part", 2, priority=scan_priority(2)),
        *pile(race, "preview", 1),
        *pile(race, "scan_part", 10, priority=scan_priority(10)),
    ]
    assert work(len(short)) == short


def test_a_study_gives_way_to_another_teams_study_once_it_has_had_its_turn(race):
    enqueue("study", race.pk)
    study = claims.claim_next("default")
    later = study.started_at + timedelta(minutes=1)
    enqueue("study", race.event.races.create(name="Own").pk)
    assert not turns.should_give_way(study, later)
    enqueue("study", another_teams_race().pk)
    assert not turns.should_give_way(study, timezone.now())
    assert turns.should_give_way(study, later)


def test_claiming_takes_no_more_steps_with_thousands_waiting(race):
    def steps_of_a_claim():
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        assert claims.claim_next("video")
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    first, *_ = pile(race, "embed", 5) + pile(another_teams_race(), "embed", 5)
    with_few = steps_of_a_claim()
    same = {name: getattr(first, name) for name in ("kind", "race", "queue", "priority", "due_at")}
    Job.objects.bulk_create(Job(key=str(n), **same) for n in range(3000))
    assert steps_of_a_claim() < 1.5 * with_few


@pytest.mark.parametrize(
    ("cores", "gigabytes", "processes"), [(1, 2, 1), (8, 64, 4), (16, 9, 2), (96, 512, 8)]
)
def test_cores_and_memory_decide_how_many_video_jobs_run_at_once(cores, gigabytes, processes):
    assert capacity.video_processes(cores, gigabytes * 1024**3) == processes
