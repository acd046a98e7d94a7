"""One of everything that the API can name."""

from django.utils import timezone

from tests.site.footage.raw import read_passage, stored_scan
from webapp.accounts.models import Role
from webapp.actions.feeds import open_feed
from webapp.actions.keys import create_key
from webapp.actions.links import link_runner
from webapp.actions.verdicts import mark_not_a_runner
from webapp.analysis.models import Model, Study
from webapp.jobs.queue import enqueue
from webapp.webhooks.models import Topic
from webapp.webhooks.news import report_created


def said_of(race):
    passage = read_passage(stored_scan(race, "said.mp4"), 10)
    mark_not_a_runner(passage, None)
    return passage.statements.get()


def api_things(clip):
    """By the name of its parameter in a URL. No worker runs, so the webhook is never called."""
    race, team, recipe = clip.race, clip.race.event.team, clip.embeddings.first().recipe
    blank = {"recipe": recipe, "regressor": "lr", "point_ids": [], "library_versions": {}}
    model = race.fitted_models.create(version=1, **blank)
    team_model = Model.objects.create(
        team=team, name="Last year", version=1, card={"races": 1, "start_seconds": []}, **blank
    )
    prediction = model.predictions.create(
        clip=clip, crt_seconds=2, low_seconds=1, high_seconds=3, is_out_of_fold=False
    )
    evaluation = {
        "protocol": "by_runner",
        "protocols": {"by_runner": {"model": {"mae_minutes": 9}}},
    }
    report = race.reports.create(model=model, evaluation=evaluation)
    study = Study.objects.create(
        race=race, recipe=recipe, settings={}, contexts=[], wants_backbones=False
    )
    webhook = team.webhooks.create(url="http://127.0.0.1/", topics=[Topic.REPORT_CREATED])
    report_created(race.pk, model.pk, report.pk)
    link_runner(clip.runner)
    return {
        "event_id": race.event_id,
        "key_id": create_key(team, "Spare", Role.VIEWER)[0].pk,
        "feed_id": open_feed(race, "Spare").pk,
        "mat_id": race.event.mats.create(name="CP1").pk,
        "webhook_id": webhook.pk,
        "delivery_id": webhook.deliveries.get().pk,
        "point_id": clip.point_id,
        "wave_id": race.waves.create(name="Elite").pk,
        "statement_id": said_of(race).pk,
        "deletion_id": race.deletions.create(recording=clip.recording).pk,
        "note_id": clip.runner.notes.create(kind="note", text="Crew called").pk,
        "drop_id": clip.runner.drop_reports.create(at=timezone.now()).pk,
        "recording_id": clip.recording_id,
        "job_id": enqueue("embed", race.pk, clip_id=clip.pk).pk,
        "model_id": model.pk,
        "team_model_id": team_model.pk,
        "prediction_id": prediction.pk,
        "report_id": report.pk,
        "study_id": study.pk,
        "embedding_id": clip.embeddings.first().pk,
    }
