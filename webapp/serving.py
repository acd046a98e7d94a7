"""Starting up: the database, and the web server."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from wsgiref.types import StartResponse, WSGIEnvironment

from cheroot import wsgi
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from ml.errors import InputError
from webapp.accounts.first_account import link_path
from webapp.wsgi import application

DEFAULT_PORT = 8000


def migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The database cannot be opened; check DATABASE_URL ({cause}).") from error
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("Preparing the database.", file=sys.stderr)
        call_command("migrate", verbosity=0)


def _application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    response = application(environ, start_response)
    # Cheroot would read all that is left of a refused upload into memory at once.
    with suppress(OSError):
        while environ["wsgi.input"].read(1 << 20):
            pass
    return response


@contextmanager
def serving(port: int, path: str = "/") -> Iterator[None]:
    """Serve the site on loopback, and print the address to open."""
    # Cheroot streams a request's body, so half an upload is kept when the link drops.
    server = wsgi.Server(
        ("127.0.0.1", port), _application, numthreads=12, request_queue_size=128, timeout=60
    )
    try:
        server.prepare()
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used; choose another with --port.") from error
    threading.Thread(target=server.serve, daemon=True).start()
    address = f"http://127.0.0.1:{server.bind_addr[1]}"
    print(f"Splitsight is at {address}{path}")
    if first_account := link_path():
        print(f"Make the first account with this one-time link: {address}{first_account}")
    sys.stdout.flush()
    try:
        yield
    finally:
        server.stop()
