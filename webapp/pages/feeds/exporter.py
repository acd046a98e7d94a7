"""The address to which a timing system posts."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from ml.errors import InputError
from ml.language import gettext
from ml.timing.passings import MAX_BODY_BYTES, Passing, read_passings
from webapp.actions.stations import accept_passings
from webapp.feeds.models import Feed

# A hundred reads each for 20,000 runners, and several times the points of the longest race.
MAX_READS, MAX_MATS = 2_000_000, 500
# Decoders keep GPS time, but the server's clock may be slow.
_CLOCK_TOLERANCE = timedelta(minutes=5)


@login_not_required
@csrf_exempt
def receive(request: HttpRequest, feed_token: str) -> HttpResponse:
    """The address is the whole proof, and no cookie counts, so there is no request to forge."""
    feed = Feed.opened_by(feed_token)
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    try:
        passings = _checked(feed, request.read(MAX_BODY_BYTES + 1))
    except InputError as error:
        accept_passings(feed, [], error.sentence)
        return HttpResponse(str(error), status=400, content_type="text/plain; charset=utf-8")
    accept_passings(feed, passings)
    return HttpResponse("OK", content_type="text/plain")


def _checked(feed: Feed, body: bytes) -> list[Passing]:
    if len(body) > MAX_BODY_BYTES:
        raise InputError(gettext("A post holds up to 1 MB of passings."))
    passings = read_passings(body)
    if any(each.at > timezone.now() + _CLOCK_TOLERANCE for each in passings):
        raise InputError(
            gettext("The passing's time lies in the future; check the decoder's clock and zone.")
        )
    names = {*feed.event.mats.values_list("name", flat=True), *(p.timing_point for p in passings)}
    if len(names) > MAX_MATS:
        raise InputError(gettext("An event has up to {most} timing points.").format(most=MAX_MATS))
    if feed.read_count >= MAX_READS:
        sentence = gettext("This feed has sent {most} reads, and takes no more; make another.")
        raise InputError(sentence.format(most=MAX_READS))
    return passings
