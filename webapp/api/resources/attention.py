"""Whom to look at, and what people have said about them."""

from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from rest_framework import mixins, serializers

from webapp.accounts.models import Role
from webapp.actions.notes import add_note, delete_note
from webapp.api.base import Readable, Resource
from webapp.api.fields import Id, Row, maybe, place_field, runner_field
from webapp.api.resources.forecasts import MomentQuery, WholeSeconds
from webapp.board import rows
from webapp.board.attention import ACKNOWLEDGED, attention, with_clips
from webapp.board.flags import KINDS, Kind
from webapp.board.moments import moment_of
from webapp.stations.models import TOKEN_PATTERN, Note


class ReasonSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text=f"From the most urgent: {', '.join(Kind.values)}.")
    is_urgent = serializers.BooleanField()
    text = serializers.CharField()
    point = maybe(serializers.IntegerField, source="point.pk")
    token = serializers.CharField(help_text="What an acknowledgement of this reason holds.")


class AttentionSerializer(serializers.Serializer):
    position = serializers.IntegerField()
    runner = serializers.IntegerField(source="runner.pk")
    bib = serializers.CharField(source="runner.bib")
    reasons = ReasonSerializer(many=True)
    acknowledgement = maybe(
        serializers.IntegerField,
        source="acknowledgement.pk",
        help_text="The note. Null again once a reason is new or worse.",
    )
    last_point = maybe(serializers.IntegerField, source="last_point.pk")
    last_seen_seconds = maybe(WholeSeconds, source="last_seen", help_text="After the gun.")
    clip = maybe(serializers.IntegerField, source="clip.pk", help_text="Their latest.")


class AttentionFilters(MomentQuery):
    reason = serializers.ChoiceField(
        [*Kind.values, ACKNOWLEDGED], required=False, help_text="Everyone with it, listed or not."
    )


class _Place(NamedTuple):
    position: int
    entries: rows.Rows


class Attention(mixins.ListModelMixin, Resource):
    """The board's list for this race, the most urgent first. It is reordered as the race goes."""

    serializer_class = AttentionSerializer
    filters = AttentionFilters
    ordering = ("position",)

    def get_queryset(self) -> Any:
        return []

    def filter_queryset(self, queryset: Any) -> Any:
        wanted = self.query(AttentionFilters)
        seconds = wanted.get("at_seconds")
        if not (moment := moment_of(self.race, seconds, live=seconds is None)):
            return []
        entries = attention([moment], wanted.get("reason", "")).entries
        return rows.Rows(np.arange(len(entries)), lambda index: _Place(int(index) + 1, entries))

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset) or []
        return with_clips([own[position - 1] | {"position": position} for position, own in page])


class NoteSerializer(Row):
    runner = runner_field()
    place = place_field(required=False, allow_null=True, help_text="Of a check or an answer.")
    tokens = serializers.ListField(
        child=serializers.RegexField(rf"^{TOKEN_PATTERN}$"),
        max_length=len(KINDS),
        required=False,
        help_text="Of an acknowledgement: the `token` of each reason.",
    )
    who = serializers.CharField(read_only=True)

    class Meta:
        model = Note
        fields = ["id", "runner", "kind", "text", "tokens", "place", "answer", "who", "at"]
        read_only_fields = ["at"]


class NoteFilters(serializers.Serializer):
    runner = Id(required=False)
    kind = serializers.ChoiceField(Note.Kind.choices, required=False)


class Notes(mixins.CreateModelMixin, mixins.DestroyModelMixin, Readable):
    """A note on a runner, an acknowledgement, a request to a station to check, or its answer."""

    serializer_class = NoteSerializer
    lookup_url_kwarg = "note_id"
    filters = NoteFilters
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[Note]:
        return Note.objects.filter(runner__race=self.race)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = add_note(**serializer.validated_data)

    def perform_destroy(self, instance: Note) -> None:
        delete_note(instance)
