"""The reference's examples work as they stand, once their ids are those of real rows."""

import re
from ipaddress import ip_network

import numpy as np
from django.db import transaction
from drf_spectacular.generators import SchemaGenerator

from ml.regression.evaluation import LEAST_CLIPS
from tests.site.analysis.steps import film_runners, later_edition
from tests.site.api.receiver import receiving
from tests.site.support import embedded_clip
from tests.site.test_access import things  # noqa: F401
from webapp.api.examples import add_examples
from webapp.footage.models import Passage


def with_real_ids(value, ids, name=""):
    if isinstance(value, dict):
        return {key: with_real_ids(each, ids, key) for key, each in value.items()}
    if isinstance(value, list):
        return [with_real_ids(each, ids, name) for each in value]
    return ids.get(name, value)


def test_every_example_is_accepted(api, race, things, settings):  # noqa: F811
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    raw = Passage.objects.get(pk=things["passage_id"]).scan.recording_id
    things |= {"recording_id": raw}
    film_runners(race, range(11, 18))
    recordings = race.event.recordings
    recordings.filter(file="").update(file=recordings.exclude(file="").first().file.name)
    sibling = race.event.races.create(name="Short course")
    ids = {name.removesuffix("_id"): value for name, value in things.items()}
    # That of a preview's address, and no note's.
    del ids["kind"]
    ids |= {"race": sibling.pk, "edition": sibling.pk, "races": (later := later_edition(race)).pk}
    for bib in range(LEAST_CLIPS):
        embedded_clip(later, str(bib), later.points.first(), 30000 + bib, scene=np.zeros(1))
    document, refused, count = SchemaGenerator().get_schema(public=True), {}, 0
    add_examples(document)
    with receiving() as receiver:
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                body = operation.get("requestBody", {}).get("content", {}).get("application/json")
                if not body:
                    continue
                address = re.sub(r"\{(\w+)\}", lambda name: str(things[name[1]]), path)
                example = with_real_ids(body["example"], ids | {"url": receiver.url})
                with transaction.atomic():
                    response = getattr(api, method)(address, example, "application/json")
                    transaction.set_rollback(True)
                count += 1
                if response.status_code >= 300:
                    refused[operation["operationId"]] = response.json()["message"]
    assert count > 25
    assert not refused, str(refused)
