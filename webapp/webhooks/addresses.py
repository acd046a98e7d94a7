"""Which addresses a webhook may point at, so that it is no way into the server's own network."""

import socket
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

import httpx2
from django.conf import settings

from ml.errors import InputError
from ml.language import gettext

# These carry an IPv4 address inside, which a gateway would unwrap.
_TUNNELS = [ip_network(each) for each in ("::/64", "64:ff9b::/32", "2002::/16", "2001::/32")]


def _check_address(text: str) -> None:
    address = ip_address(text)
    is_tunnel = isinstance(address, IPv6Address) and any(address in net for net in _TUNNELS)
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    is_public = address.is_global and not (address.is_multicast or is_tunnel or is_site_local)
    if not is_public and not any(address in net for net in settings.WEBHOOK_NETWORKS):
        raise InputError(
            gettext("That address is private, and this server's operator has not allowed it.")
        )


def checked_url(text: str) -> httpx2.URL:
    """Looks no name up: what a name stands for only counts when a message is sent."""
    try:
        url = httpx2.URL(text)
        is_usable = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx2.InvalidURL, ValueError):
        is_usable = False
    if not is_usable or url.userinfo:
        raise InputError(gettext("Give an http or https address, without a user name or password."))
    if _is_address(url.host):
        _check_address(url.host)
    return url


def _is_address(host: str) -> bool:
    with suppress(ValueError):
        return bool(ip_address(host))
    return False


def allowed_addresses(url: httpx2.URL) -> list[str]:
    """Connect to these and not to the name, which could stand for another a moment later."""
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    except (OSError, ValueError) as error:
        raise InputError(gettext("That host name could not be found.")) from error
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    for address in addresses:
        _check_address(address)
    return addresses
