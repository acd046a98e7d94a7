"""Work that is due, running or over."""

from functools import cached_property
from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from webapp.actions.footage import cancel_clips
from webapp.actions.operations import retry_jobs
from webapp.analysis.models import Prediction
from webapp.api.base import Readable, operation
from webapp.api.fields import Id, Row
from webapp.api.resources.predictions import PredictionSerializer, model_in_use
from webapp.base.addresses import address_of
from webapp.jobs import queue
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import Job
from webapp.jobs.outlook import Outlook, outlooks


class JobSerializer(Row):
    url = serializers.SerializerMethodField()
    outlook = serializers.SerializerMethodField(help_text="What it does or waits for.")
    prediction = serializers.SerializerMethodField(help_text="Of its clip, once there is a model.")

    class Meta:
        model = Job
        fields = [
            *("id", "url", "kind", "status", "share_done", "outlook", "reason"),
            *("started_at", "finished_at", "clip", "prediction"),
        ]
        read_only_fields = fields

    @cached_property
    def _outlooks(self) -> dict[int, Outlook]:
        shown: Any = self.parent.instance if self.parent else [self.instance]
        return outlooks(job.pk for job in shown)

    def get_url(self, job: Job) -> str:
        return address_of("api:jobs-detail", job.race_id, job.pk)

    def get_outlook(self, job: Job) -> str:
        outlook = self._outlooks.get(job.pk) if job.is_pending else None
        return outlook.sentence if outlook else ""

    @extend_schema_field(PredictionSerializer(allow_null=True))
    def get_prediction(self, job: Job) -> Any:
        if job.clip is None or job.kind != "embed" or job.status != Job.Status.DONE:
            return None
        in_use = job.clip.in_use  # type: ignore[attr-defined]
        return self._prediction.to_representation(in_use[0]) if in_use else None

    @cached_property
    def _prediction(self) -> PredictionSerializer:
        return PredictionSerializer()


def jobs_of(race_id: int) -> QuerySet[Job]:
    """Each clip comes with only the prediction of the model in use."""
    in_use = Prediction.objects.filter(model__in=model_in_use(race_id))
    jobs = Job.objects.filter(race=race_id).select_related("clip")
    return jobs.prefetch_related(Prefetch("clip__predictions", in_use, to_attr="in_use"))


def accepted(job: Job) -> Response:
    return Response(JobSerializer(jobs_of(job.race_id).get(pk=job.pk)).data, 202)


class JobFilters(serializers.Serializer):
    kind = serializers.ChoiceField(list(KINDS), required=False)
    status = serializers.ChoiceField(Job.Status.choices, required=False)
    clip = Id(required=False)


class Jobs(Readable):
    """Asking for the same work again re-arms the same job."""

    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    filters = JobFilters

    def get_queryset(self) -> QuerySet[Job]:
        return jobs_of(self.race.pk)

    @operation("post", None, JobSerializer)
    def cancel(self, request: Any, **_: int) -> Response:
        job = self.get_object()
        own = self.race.jobs.filter(pk=job.pk)
        if job.kind == "embed" and job.is_pending:
            cancel_clips(self.race, own)
        else:
            queue.cancel(own)
        return self.shown(job.pk)

    @operation("post", None, JobSerializer)
    def retry(self, request: Any, **_: int) -> Response:
        """Only a job that failed or was cancelled starts again."""
        job = self.get_object()
        retry_jobs(self.race, self.race.jobs.filter(pk=job.pk))
        return self.shown(job.pk)
