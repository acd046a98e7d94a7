"""A team's webhooks and their delivery log."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions import subscriptions
from webapp.api.base import Editable, Readable, operation
from webapp.api.fields import Id, Row, Visible
from webapp.races.access import races_of
from webapp.webhooks.addresses import checked_url
from webapp.webhooks.models import Attempt, Delivery, Topic, Webhook


class WebhookSerializer(Row):
    topics = serializers.ListField(
        child=serializers.ChoiceField(Topic.choices), min_length=1, max_length=len(Topic)
    )
    race = Visible(
        lambda view: races_of(view.request),
        required=False,
        allow_null=True,
        help_text="By default every race of the team.",
    )

    class Meta:
        model = Webhook
        fields = [
            "id",
            "url",
            "topics",
            "includes_steps",
            "race",
            "is_active",
            "secret",
            "created_at",
        ]
        read_only_fields = ["secret"]

    def validate_url(self, text: str) -> str:
        try:
            checked_url(text)
        except InputError as error:
            raise serializers.ValidationError(str(error)) from error
        return text


class Webhooks(Editable):
    """An address that is told of the team's news. These take an owner's key."""

    serializer_class = WebhookSerializer
    lookup_url_kwarg = "webhook_id"
    read_role = Role.OWNER

    def get_queryset(self) -> QuerySet[Webhook]:
        return self.key.team.webhooks.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = subscriptions.subscribe(
            self.key.team, user_id=self.key.made_by_id, **serializer.validated_data
        )

    def perform_update(self, serializer: Any) -> None:
        serializer.instance = subscriptions.change(
            serializer.instance, user_id=self.key.made_by_id, **serializer.validated_data
        )

    def perform_destroy(self, instance: Webhook) -> None:
        subscriptions.unsubscribe(instance)


class AttemptSerializer(Row):
    class Meta:
        model = Attempt
        fields = ["at", "http_status", "problem"]
        read_only_fields = fields


class DeliverySerializer(Row):
    attempts = AttemptSerializer(many=True, read_only=True)

    class Meta:
        model = Delivery
        fields = ["id", "webhook", "topic", "payload", "status", "created_at", "due_at", "attempts"]
        read_only_fields = fields


class DeliveryFilters(serializers.Serializer):
    webhook = Id(required=False)
    topic = serializers.ChoiceField(Topic.choices, required=False)
    status = serializers.ChoiceField(Delivery.Status.choices, required=False)


class Deliveries(Readable):
    """The messages of the last 30 days, with every attempt. These take an owner's key."""

    serializer_class = DeliverySerializer
    lookup_url_kwarg = "delivery_id"
    filters = DeliveryFilters
    read_role = Role.OWNER

    def get_queryset(self) -> QuerySet[Delivery]:
        return Delivery.objects.filter(webhook__team=self.key.team_id).prefetch_related("attempts")

    @operation("post", None, DeliverySerializer, url_path="send-again")
    def send_again(self, request: Any, **_: int) -> Response:
        subscriptions.send_again(delivery := self.get_object())
        return self.shown(delivery.pk)
