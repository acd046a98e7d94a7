"""Letting a phone open the volunteer's page again with no signal.

Plain HTTP has no service workers, so the browser's own cache must hold the page and its files.
"""

from wsgiref.headers import Headers

KEPT_SECONDS = 3 * 24 * 3600
_NEEDED = ("/css/base.css", "/css/parts.css", "/css/station.css", "/js/station/", "/logo.svg")


def allow_stale_copy(headers: Headers, path: str, url: str) -> None:
    """A hook for WhiteNoise. The browser uses its old copy, and fetches a new one if it can."""
    if any(needed in url for needed in _NEEDED):
        headers["Cache-Control"] = f"max-age=60, stale-while-revalidate={KEPT_SECONDS}"
