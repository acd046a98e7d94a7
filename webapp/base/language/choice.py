"""Which language a request is answered in."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import translation
from django.utils.cache import get_max_age, has_vary_header, patch_vary_headers

from ml.language import translate_with
from webapp.base.middleware import View

_YEAR_SECONDS = 365 * 24 * 3600


def readers_language(get_response: View) -> View:
    """`?language=`, then the cookie that it leaves, then the browser's. The API is English.

    Django's own switch is a form, which an embedded or cached page has no token for.
    """
    translate_with(translation)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path.startswith("/api/"):
            return get_response(request)
        asked = request.GET.get("language", "")
        offered = asked in dict(settings.LANGUAGES)
        language = asked if offered else translation.get_language_from_request(request)
        with translation.override(language):
            response = get_response(request)
        # A page that a proxy may share sets no cookie, and keeps the language in its address.
        if offered and "public" not in response.get("Cache-Control", ""):
            # The new cookie would hide a station's stored copy, which it needs without signal.
            if get_max_age(response) and has_vary_header(response, "Cookie"):
                response = HttpResponseRedirect(request.path)
            response.set_cookie(settings.LANGUAGE_COOKIE_NAME, asked, _YEAR_SECONDS, samesite="Lax")
        response.setdefault("Content-Language", language)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return middleware
