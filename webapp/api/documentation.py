"""The schema, and a page to browse and try it that needs no other host."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render

from webapp.base.middleware import CONTENT_POLICY

# The committed file, since generating it takes seconds. A test holds the two equal.
SCHEMA_PATH = settings.BASE_DIR / "docs" / "openapi.yaml"


@login_not_required
def schema(request: HttpRequest) -> HttpResponseBase:
    return FileResponse(SCHEMA_PATH.open("rb"), content_type="application/yaml")


@login_not_required
def browsable(request: HttpRequest) -> HttpResponseBase:
    response = render(request, "api/documentation.html")
    # Swagger UI's stylesheet carries its icons as data URLs.
    response["Content-Security-Policy"] = f"{CONTENT_POLICY}; img-src 'self' data:"
    return response
