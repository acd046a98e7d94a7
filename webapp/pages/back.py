"""Returning to the page that a form was sent from, which `timing/back.html` names."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def go_back(request: HttpRequest, otherwise: str, anchor: str = "") -> HttpResponseBase:
    address = request.POST.get("back", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return redirect((address if is_ours else otherwise) + (anchor and f"#{anchor}"))
