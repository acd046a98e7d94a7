"""Which pages may cross a network unencrypted, when the site serves TLS beside plain HTTP.

A phone warns about the site's own certificate, and then stores no page for use without signal. So
a volunteer's keypad and the published results stay on plain HTTP, and no other page.
"""

import re
from ipaddress import ip_address

from django.http import HttpRequest
from django.http.request import split_domain_port

# The server puts this key into the WSGI environment if its port speaks TLS too.
OFFERS_TLS = "splitsight.offers_tls"
_PLAIN_PATHS = re.compile(r"(/results/\d+|/volunteer/[^/]+(/roster|/expected|/entries)?)/?")
_OWN_MACHINE = ("localhost", "127.0.0.1", "[::1]")


def may_be_plain(path: str) -> bool:
    return bool(_PLAIN_PATHS.fullmatch(path))


def is_in_clear(request: HttpRequest) -> bool:
    """Unencrypted, and from the network or to an address that links will carry there."""
    if OFFERS_TLS not in request.META or request.is_secure():
        return False
    host, _ = split_domain_port(request.get_host())
    return host not in _OWN_MACHINE or not ip_address(request.META["REMOTE_ADDR"]).is_loopback


def link_address(request: HttpRequest, path: str) -> str:
    """The whole address of a page, for someone else to open."""
    if OFFERS_TLS in request.META and may_be_plain(path):
        return f"http://{request.get_host()}{path}"
    return request.build_absolute_uri(path)
