"""What load balancers and Prometheus ask for."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from webapp.base.middleware import View
from webapp.status import health
from webapp.status.metrics import SiteCollector


def _liveness(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def _readiness(request: HttpRequest) -> HttpResponse:
    """Timing and the board need only the database, so nothing else takes the site out of use."""
    checks = health.states()
    if checks["database"] != health.OK:
        return JsonResponse({"status": "down", "checks": checks}, status=503)
    is_well = all(map(health.is_well, checks.values()))
    return JsonResponse({"status": "ok" if is_well else "degraded", "checks": checks})


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse(status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(SiteCollector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


_PROBES = {"/healthz": _liveness, "/readyz": _readiness, "/metrics": _metrics}


def answer_probes(get_response: View) -> View:
    """The first middleware, since probes come over plain HTTP and by any host name."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        probe = _PROBES.get(request.path_info)
        if probe is None or request.method not in ("GET", "HEAD"):
            return get_response(request)
        response = probe(request)
        response["Cache-Control"] = "no-store"
        response["Content-Length"] = len(response.content)
        return response

    return middleware
