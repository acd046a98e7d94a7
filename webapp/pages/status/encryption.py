"""Keeping passwords, sessions and keys off plain HTTP, when the site's port speaks TLS too."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from webapp.base import lan
from webapp.base.middleware import View


def encrypted_on_the_network(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if lan.is_in_clear(request):
            return _answer_in_clear(request, get_response)
        response = get_response(request)
        if request.is_secure():
            # A browser would otherwise send them along to the plain pages.
            for name in response.cookies.keys() - {settings.LANGUAGE_COOKIE_NAME}:
                response.cookies[name]["secure"] = True
        return response

    return middleware


def _answer_in_clear(request: HttpRequest, get_response: View) -> HttpResponseBase:
    # One that was opened over plain HTTP, so anyone on the network may have read it.
    if session_key := request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None):
        for session in Session.objects.filter(pk=session_key):
            session.delete()
    response = get_response(request) if lan.may_be_plain(request.path) else _moved(request)
    if session_key:
        response.delete_cookie(settings.SESSION_COOKIE_NAME)
    return response


def _moved(request: HttpRequest) -> HttpResponse:
    """No redirect: a program would go on sending its key in clear, and a phone may hold bibs."""
    origin = f"https://{request.get_host()}"
    if request.path.startswith("/api/"):
        message = f"Use {origin}: plain HTTP shows your key to the network."
        return JsonResponse(
            {"code": "https_required", "message": message, "problems": {}}, status=403
        )
    path = request.get_full_path()
    context = {
        "address": origin + path,
        "carry_address": origin + reverse("carry_entries"),
        "path": path,
    }
    return HttpResponse(render_to_string("status/moved.html", context), status=403)


@login_not_required
def carry_entries(request: HttpRequest) -> HttpResponse:
    """Takes over a phone's unsent bibs, which its browser keeps apart for each address."""
    onward = request.GET.get("next", "")
    is_own_page = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    context = {"onward": onward if is_own_page else reverse("home")}
    return HttpResponse(render_to_string("status/carry_entries.html", context))
