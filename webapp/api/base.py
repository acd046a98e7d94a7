"""What every resource shares: access, filters, paging, the lock, repeated writes and ETags."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from hashlib import md5
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import parse_etags, quote_etag
from drf_spectacular.utils import extend_schema
from rest_framework import decorators, mixins, parsers, serializers, viewsets
from rest_framework.exceptions import MethodNotAllowed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.renderers import JSONRenderer
from rest_framework.response import Response

from webapp.accounts.access import require_role
from webapp.accounts.models import Role, Team
from webapp.actions.core import BadField, locked
from webapp.actions.impact import Impact
from webapp.api.errors import ErrorSerializer
from webapp.api.paging import PageQuery
from webapp.api.replays import write_once
from webapp.api.requests import MAX_JSON_BYTES, MAX_MULTIPART_BYTES, check_body_size
from webapp.keys.models import Key
from webapp.races.access import open_race, role_needed
from webapp.races.models import Event, Place, Race

FILE = {(200, "*/*"): bytes, (206, "*/*"): bytes}


class StaleSerializer(ErrorSerializer):
    current = serializers.DictField(allow_null=True, help_text="The row as a `GET` now gives it.")


class _Changed(Exception):
    """The row no longer has the ETag in `If-Match`. Raised, so that no answer is remembered."""

    def __init__(self, current: Any) -> None:
        self.current = current


class Resource(viewsets.GenericViewSet):
    """A URL with a `race_id` is of that race, and any other of the key's whole team."""

    read_role, write_role = Role.VIEWER, Role.EDITOR
    # Its validated data are the arguments of `filter`, for the list.
    filters: type[serializers.Serializer] | None = None
    # The actions that take a file, as multipart. The others take JSON.
    uploads: tuple[str, ...] = ()
    ordering: tuple[str, ...] = ("pk",)
    # The actions that take a body and store nothing, and so wait for no lock.
    previews: tuple[str, ...] = ()
    lookup_value_converter = "int"
    # PATCH is the one way to edit.
    http_method_names = ["get", "head", "post", "patch", "delete"]
    key: Key
    race: Race

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.key = request.auth
        self.check_access(role_needed(request, self.read_role, self.write_role))
        if self.action == "list":
            self.refuse_unknown_filters()
        if request.method not in SAFE_METHODS and self.action not in (None, "update"):
            self.guard_write(request.method.lower())

    def check_access(self, least_role: Role) -> None:
        if "race_id" in self.kwargs:
            self.race, _ = open_race(self.request, self.kwargs["race_id"], least_role)
        else:
            require_role(self.request, self.key.team_id, least_role)

    def require_every_race(self, races: Iterable[Race]) -> None:
        """For a write that may reach other races of the event. Refusing rolls it back."""
        if self.key.race_id and any(race.pk != self.key.race_id for race in races):
            raise PermissionDenied("That concerns another race too, and this key is for one race.")

    @contextmanager
    def joining_no_other_race(self) -> Iterator[None]:
        """A point that is named after another race's place would open the footage from there."""
        before = list(self.places.values_list("pk", flat=True))
        yield
        if self.key.race_id and (joined := self.shared_places.exclude(pk__in=before).first()):
            raise PermissionDenied(
                f"Another race visits {joined}, and this key is for one race; "
                "add that point on the race's page or with a key for every race."
            )

    def guard_write(self, method: str) -> None:
        if is_upload := self.action in self.uploads:
            self.request.parsers = [parsers.MultiPartParser()]
        check_body_size(self.request, MAX_MULTIPART_BYTES if is_upload else MAX_JSON_BYTES)
        write = partial(getattr(self, method), self.request, **self.kwargs)
        setattr(self, method, lambda request, **_: self._write(write))

    def _write(self, write: Callable[[], Response]) -> Response:
        # Read before the lock, which would keep other writers waiting for a slow link.
        _ = self.request.data
        if self.action in self.previews:
            return write()
        race = vars(self).get("race")
        with locked(Event, race.event_id) if race else self.team_lock():
            if race:
                self.race, _ = open_race(self.request, race.pk, self.write_role)
            # Deleting a race must not take the record of that very answer with it.
            kept_by = None if self.request.method == "DELETE" else race
            return write_once(self.request, self.key, kept_by, partial(self._if_match, write))

    def team_lock(self) -> AbstractContextManager[None]:
        return locked(Team, self.key.team_id)

    def writes_one_row(self) -> bool:
        return bool(self.detail) and hasattr(self, "retrieve")

    def current_row(self) -> Any:
        """What a `GET` gives for the row that is to be written, or None if there is none."""
        return self.retrieve(self.request, **self.kwargs).data  # type: ignore[attr-defined]

    def _if_match(self, write: Callable[[], Response]) -> Response:
        wanted = self.request.headers.get("If-Match")
        if wanted is not None and self.writes_one_row():
            current = self.current_row()
            # A proxy that compresses an answer marks its ETag as weak.
            tags = {tag.removeprefix("W/") for tag in parse_etags(wanted)}
            if current is None or not tags & {"*", _etag_of(current)}:
                raise _Changed(current)
        response = write()
        if self.action == "partial_update":
            response["ETag"] = _etag_of(response.data)
        return response

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, _Changed):
            message = "Someone has changed it since that ETag was given, so nothing was saved."
            body = {"code": "stale", "message": message, "problems": {}, "current": exc.current}
            return Response(body, 412, headers={"ETag": _etag_of(exc.current)})
        if isinstance(exc, BadField):
            exc = serializers.ValidationError({exc.field: [str(exc)]})
        return super().handle_exception(exc)

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        # What cannot be seen is missing, whatever is asked of it.
        if self.detail:
            self.get_object()
        raise MethodNotAllowed(request.method)

    def finalize_response(self, request: Any, response: Any, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(request, response, *args, **kwargs)
        if isinstance(response, Response) and request.method in SAFE_METHODS:
            return _unless_unchanged(request, response)
        return response

    def refuse_unknown_filters(self) -> None:
        """Ignoring a misspelt one would pass every row off as a match."""
        shapes = [shape() for shape in (self.filters, PageQuery) if shape]
        known = {name for shape in shapes for name in dict(shape.fields)}
        if unknown := sorted(self.request.query_params.keys() - known):
            sentence = f"Use one of {', '.join(sorted(known))}."
            raise serializers.ValidationError({name: [sentence] for name in unknown})

    def filter_queryset(self, queryset: Any) -> Any:
        if self.action == "list" and self.filters:
            return queryset.filter(**self.query(self.filters))
        return queryset

    @property
    def places(self) -> QuerySet[Place]:
        return Place.objects.filter(pk__in=self.race.points.values("place"))

    @property
    def shared_places(self) -> QuerySet[Place]:
        others = self.race.event.races.exclude(pk=self.race.pk)
        return self.places.filter(points__race__in=others)

    def query(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return self._validated(shape, self.request.query_params.dict())

    def body(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return self._validated(shape, self.request.data)

    def _validated(self, shape: type[serializers.Serializer], data: Any) -> dict[str, Any]:
        serializer = shape(data=data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def shown(self, pk: int, status: int = 200) -> Response:
        """A row as it now stands, read again for what followed from the change."""
        return Response(self.get_serializer(self.get_queryset().get(pk=pk)).data, status)


class Readable(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    pass


class Editable(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, Readable
):
    pass


class SecretLinks(mixins.CreateModelMixin, mixins.DestroyModelMixin, Readable):
    lookup_value_converter = "slug"
    ordering = ("number",)
    read_role = Role.EDITOR

    def paginate_queryset(self, queryset: Any) -> Any:
        # Their ids are random text, so they are paged by when they were made.
        for link in (made := list(queryset.order_by("created_at"))):
            link.number = link.created_at.timestamp()
        return super().paginate_queryset(made)


class ImpactSerializer(serializers.Serializer):
    """What an action would remove or set aside. Asking changes nothing."""

    sentences = serializers.ListField(child=serializers.CharField())

    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.IntegerField() for name in Impact._fields} | super().get_fields()


def _etag_of(data: Any) -> str:
    return _etag_of_body(JSONRenderer().render(data))


def _etag_of_body(content: bytes) -> str:
    return quote_etag(md5(content, usedforsecurity=False).hexdigest())


def _unless_unchanged(request: Any, response: Response) -> HttpResponseBase:
    if response.status_code != 200:
        return response
    if "ETag" not in response:
        response["ETag"] = _etag_of_body(response.render().content)
    unchanged = get_conditional_response(request, response["ETag"], response=response)
    return unchanged if unchanged and unchanged.status_code == 304 else response


def operation(
    method: str, request: Any, responses: Any, *, detail: bool = True, **options: Any
) -> Callable[[Any], Any]:
    """An action beyond listing, reading and editing, with what it takes and gives."""
    query = options.pop("query", None)
    described = extend_schema(request=request, responses=responses, parameters=query and [query])
    methods: Any = [method]
    return lambda view: described(decorators.action(methods, detail, **options)(view))


def takes(request: Any, responses: Any) -> Callable[[Any], Any]:
    """For a standard action whose body or answer is not the resource's own row."""
    return extend_schema(request=request, responses=responses)
