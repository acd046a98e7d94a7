"""Serving the site, and saying where it is."""

import io
import re
import socket
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address

import ifaddr
import segno
from django.conf import settings
from django.core.management import CommandParser

from ml.errors import InputError
from webapp.accounts.first_account import link_path
from webapp.serving.certificate import own_certificate
from webapp.serving.server import Server
from webapp.serving.upkeep import keeping_up
from webapp.webhooks.sender import delivering
from webapp.wsgi import application

DEFAULT_PORT = 8000
LOOPBACK, _EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
# Bridges to containers and virtual machines, which no phone can reach.
_INTERNAL_ADAPTERS = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet")
_ONE_HOST = re.compile(r"[a-z0-9][a-z0-9.-]*", re.IGNORECASE | re.ASCII)


def add_serving_arguments(parser: CommandParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT)
    parser.add_argument("--lan", action="store_true", help="let phones on this network in")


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


def _allow_own_hosts(addresses: list[str]) -> list[str]:
    """Returns the allowed hosts that a certificate can name."""
    name = socket.gethostname().removesuffix(".local")
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *addresses, name, f"{name}.local"]
    return list(filter(_ONE_HOST.fullmatch, settings.ALLOWED_HOSTS))


def _lines_for_phones(links: list[str], fingerprint: str) -> list[str]:
    if not links:
        return ["This machine is on no network. Join one and start again, for phones to reach it."]
    qr_code = io.StringIO()
    # Other encodings lack the block characters.
    if sys.stdout.encoding.lower() == "utf-8":
        segno.make_qr(links[0]).terminal(qr_code, compact=True)
    return [
        f"Phones on this network open {' or '.join(links)}",
        *qr_code.getvalue().splitlines(),
        "Each browser warns once about this site's own certificate. Its SHA-256 fingerprint is",
        f"  {fingerprint}",
        "Volunteers' links and the public results open without a warning.",
    ]


def _listening(host: str, port: int, tls: ssl.SSLContext | None) -> Server:
    server = Server((host, port), application, tls)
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
    host = _EVERY_INTERFACE if lan else LOOPBACK if host == "localhost" else host
    addresses, certificate = [], None
    if host != LOOPBACK and not settings.PUBLIC_URL:
        addresses = lan_addresses() if host == _EVERY_INTERFACE else [host]
        certificate = own_certificate(_allow_own_hosts(addresses))
    server = _listening(host, port, certificate.context if certificate else None)
    port = int(server.bind_addr[1])
    scheme = "https" if certificate and host != _EVERY_INTERFACE else "http"
    direct = f"{scheme}://{LOOPBACK if host == _EVERY_INTERFACE else host}:{port}"
    address = settings.PUBLIC_URL or direct
    lines = [f"Splitsight is at {address}{path}"]
    if settings.PUBLIC_URL:
        lines.append(f"The proxy reaches it at {direct}")
    elif certificate:
        links = [f"https://{each}:{port}{path}" for each in addresses]
        lines += _lines_for_phones(links, certificate.fingerprint)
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
