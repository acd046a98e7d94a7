"""The web server."""

import io
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv4Address
from wsgiref.types import StartResponse, WSGIEnvironment

import ifaddr
import segno
from cheroot import wsgi
from cheroot.server import HeaderReader, HTTPRequest
from django.conf import settings
from django.core.management import CommandParser

from ml.errors import InputError
from webapp.accounts.first_account import link_path
from webapp.footage.upkeep import keeping_up
from webapp.webhooks.sender import delivering
from webapp.wsgi import application

DEFAULT_PORT = 8000
LOOPBACK, _EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
# A slow upload or a playing video holds one for as long as it lasts.
_THREADS = 32
# Bridges to containers and virtual machines, which no phone can reach.
_INTERNAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet")


class _NoUnderscores(HeaderReader):
    """In WSGI, a visitor's X_Forwarded_For would pass for the proxy's X-Forwarded-For.

    Cheroot's own reader for this compares text with bytes, and fails.
    """

    def _allow_header(self, key_name: bytes) -> bool:
        return b"_" not in key_name


HTTPRequest.header_reader = _NoUnderscores()


def add_serving_arguments(parser: CommandParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT)
    parser.add_argument("--lan", action="store_true", help="let phones on this network in")


def _application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = application(environ, start_response)
    # Cheroot would read all that is left of a refused upload into memory at once.
    with suppress(OSError):
        while environ["wsgi.input"].read(1 << 20):
            pass
    return response


def lan_addresses() -> list[str]:
    """This machine's addresses, the likeliest first. The system is asked, and nothing is sent."""
    found = [
        (adapter.nice_name.lower().startswith(_INTERNAL_ADAPTERS), IPv4Address(ip.ip))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    ]
    found.sort(key=lambda each: (each[0], each[1].is_link_local, not each[1].is_private))
    return [str(address) for _, address in found if not address.is_loopback]


def _allow_own_hosts(addresses: list[str]) -> None:
    name = socket.gethostname().removesuffix(".local")
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *addresses, name, f"{name}.local"]


def _lines_for_phones(links: list[str]) -> list[str]:
    if not links:
        return ["This machine is on no network. Join one and start again, for phones to reach it."]
    qr_code = io.StringIO()
    # Other encodings lack the block characters.
    if sys.stdout.encoding.lower() == "utf-8":
        segno.make_qr(links[0]).terminal(qr_code, compact=True)
    return [
        f"Phones on this network open {' or '.join(links)}",
        *qr_code.getvalue().splitlines(),
        "The traffic is not encrypted, so use a network with a password of your own.",
    ]


def _listening(host: str, port: int) -> wsgi.Server:
    # Cheroot streams a request's body, so half an upload is kept when the link drops.
    server = wsgi.Server(
        (host, port), _application, numthreads=_THREADS, request_queue_size=128, timeout=60
    )
    server.max_request_header_size = 64 * 1024
    try:
        server.prepare()
    except (OSError, OverflowError) as error:
        if host in (LOOPBACK, _EVERY_INTERFACE):
            raise InputError(f"Port {port} cannot be used; choose another with --port.") from error
        raise InputError(
            f"Port {port} of {host} cannot be used; check --host and --port."
        ) from error
    return server


@contextmanager
def serving(
    port: int, path: str = "/", *, lan: bool = False, host: str = LOOPBACK
) -> Iterator[None]:
    """Serve the site on one interface or, with `lan`, on all, and print the address to open."""
    if lan and settings.PUBLIC_URL:
        raise InputError("--lan would let phones past the proxy; unset SPLITSIGHT_PUBLIC_URL.")
    host = _EVERY_INTERFACE if lan else host
    server = _listening(host, port)
    port = int(server.bind_addr[1])
    direct = f"http://{LOOPBACK if host == _EVERY_INTERFACE else host}:{port}"
    address = settings.PUBLIC_URL or direct
    lines = [f"Splitsight is at {address}{path}"]
    if settings.PUBLIC_URL:
        lines.append(f"The proxy reaches it at {direct}")
    elif host != LOOPBACK:
        _allow_own_hosts(own := lan_addresses() if host == _EVERY_INTERFACE else [host])
        lines += _lines_for_phones([f"http://{each}:{port}{path}" for each in own])
    if first_account := link_path():
        lines.append(f"Make the first account with this one-time link: {address}{first_account}")
    threading.Thread(target=server.serve, daemon=True).start()
    # In one write, for a program that waits for the address and then looks for the link.
    print("\n".join(lines), flush=True)
    try:
        with keeping_up(), delivering():
            yield
    finally:
        server.stop()
