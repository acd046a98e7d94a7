"""What a phone that films sends, and what it is told."""

from datetime import UTC, datetime, timedelta

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from ml.errors import InputError
from ml.live.framing import Framing, framing
from ml.live.rtsp import Trouble
from ml.live.takes import Piece
from webapp.actions.live import MAX_TAKE_BYTES, add_piece, live_camera, report_trouble
from webapp.live.models import LiveCamera
from webapp.live.state import latest_passages, state_of
from webapp.races.models import Place, Race

# A phone may hand over all that it filmed while its page was asleep.
MAX_PIECE_BYTES = 64 * 1024**2
_LONGEST_HELD, _CLOCK_TOLERANCE = timedelta(days=30), timedelta(minutes=1)
_JUDGED_PASSAGES = 5
_ADVICE = {
    Framing.UNKNOWN: gettext_lazy("Nobody has passed yet. Walk past to try the framing."),
    Framing.GOOD: gettext_lazy("The framing is good."),
    Framing.TOO_FAR: gettext_lazy("Runners are too small for their bibs to be read. Move closer."),
    Framing.TOO_NEAR: gettext_lazy("Heads or feet are cut off. Move back, or tilt the phone."),
}


class PieceForm(forms.Form):
    phone = forms.RegexField(r"\A[0-9a-f]{16}\Z")
    take = forms.RegexField(r"\Alive-[0-9a-f]{16}\.(webm|mp4)\Z")
    # By the server's clock, as the phone has measured it.
    starts_ms = forms.IntegerField(min_value=0, max_value=10**13)
    offset = forms.IntegerField(min_value=0, max_value=MAX_TAKE_BYTES)
    size = forms.IntegerField(min_value=0, max_value=MAX_PIECE_BYTES)
    is_last = forms.BooleanField(required=False)
    # The volunteer has stopped filming.
    is_final = forms.BooleanField(required=False)


def _key(phone: str) -> str:
    return f"phone {phone}"


@require_POST
def receive(request: HttpRequest, race: Race, place: Place) -> HttpResponseBase:
    """After a 422 the phone drops the piece. Not 400, which any proxy on the way may answer."""
    form, status = PieceForm(request.GET), 422
    try:
        if not form.is_valid():
            raise InputError(gettext("That is no piece of live footage."))
        said, now = form.cleaned_data, timezone.now()
        starts_at = datetime.fromtimestamp(said["starts_ms"] / 1000, UTC)
        if not now - _LONGEST_HELD < starts_at < now + _CLOCK_TOLERANCE:
            raise InputError(gettext("That footage is from the future, or over 30 days old."))
        content = request.read(said["size"] + 1)
        if len(content) != said["size"]:
            # The signal went as it was sent.
            return HttpResponse(status=408)
        # Nothing is wrong with the footage of a camera that is one too many.
        status = 409
        live = live_camera(place, _key(said["phone"]), gettext("Phone"))
        status = 422
        add_piece(
            race, live, Piece(said["take"], starts_at, said["offset"], content, said["is_last"])
        )
    except InputError as error:
        return HttpResponse(str(error), status=status, content_type="text/plain; charset=utf-8")
    if said["is_final"]:
        report_trouble(live, Trouble.SWITCHED_OFF)
    return HttpResponse(status=204)


def state(request: HttpRequest, race: Race, place: Place) -> HttpResponseBase:
    """As on the keypad of a link, there are bibs and no names."""
    timezone.activate(race.event.zone)
    now, key = timezone.now(), _key(request.GET.get("phone", "").replace("\0", ""))
    live = LiveCamera.objects.filter(camera__place=place, key=key).first()
    passages = latest_passages([live.camera], _JUDGED_PASSAGES) if live else []
    height_px = passages[0].scan.info.source_height if passages else 0
    judged = framing([each.track.box_array for each in passages], height_px)
    own = live and state_of(live, now)
    is_told = own and (own.is_filming or own.live.trouble == Trouble.NO_ROOM)
    return JsonResponse(
        {
            "now_ms": round(now.timestamp() * 1000),
            "framing": judged,
            "advice": _ADVICE[judged],
            "warnings": own.warnings if own and is_told else [],
            "bibs": [each.clip.bib for each in passages if each.clip and each.clip.runner_id],
        }
    )
