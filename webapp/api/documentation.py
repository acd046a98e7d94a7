"""The schema, and a page to browse and try it that needs no other host."""

from functools import cache
from typing import Any

import yaml
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse

from webapp.api.examples import add_examples
from webapp.base.middleware import CONTENT_POLICY

# The committed file, since generating it takes seconds. A test holds the two equal.
SCHEMA_PATH = settings.BASE_DIR / "docs" / "openapi.yaml"


@login_not_required
def schema(request: HttpRequest) -> HttpResponseBase:
    return FileResponse(SCHEMA_PATH.open("rb"), content_type="application/yaml")


@cache
def _with_examples() -> dict[str, Any]:
    document = yaml.load(SCHEMA_PATH.read_bytes(), yaml.CSafeLoader)
    add_examples(document)
    document["info"]["description"] += " In an example, replace each id of 1 with one of your own."
    document["externalDocs"] = {"description": "OpenAPI schema", "url": reverse("api:schema")}
    return document


@login_not_required
def browsable(request: HttpRequest) -> HttpResponseBase:
    response = render(request, "api/documentation.html", {"document": _with_examples()})
    # Swagger UI's stylesheet carries its icons as data URLs.
    response["Content-Security-Policy"] = f"{CONTENT_POLICY}; img-src 'self' data:"
    return response
