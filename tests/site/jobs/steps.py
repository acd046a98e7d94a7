from uuid import uuid4

from webapp.accounts.models import Team
from webapp.jobs import presence
from webapp.jobs.queue import enqueue
from webapp.races.models import Event, Race
from workers import claims, runner


def status(job):
    job.refresh_from_db()
    return job.status


def a_worker(queue):
    return presence.beat(uuid4(), queue).pk


def another_teams_race():
    event = Event.objects.create(team=Team.objects.create(name="Away"), name="Other")
    return Race.objects.create(event=event, name="Other")


def run_as(monkeypatch, race, task):
    job = enqueue("train", race.pk)
    monkeypatch.setattr(runner, "task_for", lambda kind: task)
    runner.run(claims.claim_next("default"))
    return job
