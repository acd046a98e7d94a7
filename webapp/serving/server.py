"""The web server: cheroot, with a thread for each connection and TLS on the same port.

Cheroot's own pool gives a connection one of a few threads before it has sent a byte, and shakes
hands for TLS in the thread that accepts. So a few idle or slow visitors would hold up all others.
Here a connection's own thread does all the waiting, and only a whole request gets its turn.
"""

import io
import logging
import resource
import socket
import ssl
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cheroot import wsgi
from cheroot.server import HTTPConnection
from django.db import connections

from webapp.base.lan import OFFERS_TLS

logger = logging.getLogger(__name__)

# Beyond this, the connection whose latest request is the oldest makes way.
MOST_CONNECTIONS = 2000
_OPEN_FILES = 10_240
# Each needs a connection to the database.
_PAGES_AT_ONCE = _UPLOADS_AT_ONCE = 32
# Of the pages. Writes queue for the database during an import, and must leave room for the rest.
_WRITES_AT_ONCE = 24
# Beside the pages, so that a typed bib never queues behind visitors who wait for a slow one.
_ENTRIES_AT_ONCE = 4
# A body up to this size is read before its request gets a turn. Any other is an upload.
_SMALL_BODY_BYTES = 64 * 1024
_TUS_PART = "application/offset+octet-stream"
_TLS_HANDSHAKE = b"\x16"


class _Gateway(wsgi.Gateway_10):
    def get_environ(self) -> Any:
        # In WSGI, a visitor's X_Forwarded_For would pass for the proxy's X-Forwarded-For.
        headers = self.req.inheaders
        self.req.inheaders = {name: headers[name] for name in headers if b"_" not in name}
        return super().get_environ()


class Server(wsgi.Server):
    max_request_header_size = 64 * 1024

    def __init__(
        self, address: tuple[str, int], site: WSGIApplication, tls: ssl.SSLContext | None = None
    ) -> None:
        super().__init__(address, self._answer, numthreads=1, request_queue_size=1024, timeout=60)
        self.gateway, self._site, self._tls = _Gateway, site, tls
        # These threads last, and so do their connections to the database.
        self._pages = ThreadPoolExecutor(_PAGES_AT_ONCE, "page")
        self._entries = ThreadPoolExecutor(_ENTRIES_AT_ONCE, "entries")
        self._writes = threading.Semaphore(_WRITES_AT_ONCE)
        self._uploads = threading.Semaphore(_UPLOADS_AT_ONCE)
        self._open: dict[socket.socket, None] = {}
        self._changed = threading.Condition()
        _allow_more_open_files()

    def process_conn(self, conn: HTTPConnection) -> None:
        threading.Thread(target=self._converse, args=[conn], daemon=True).start()

    def _converse(self, visitor: HTTPConnection) -> None:
        try:
            self._note_activity(visitor.socket)
            if self._tls and visitor.socket.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
                self._forget(visitor.socket)
                visitor = self._encrypted(visitor, self._tls)
                self._note_activity(visitor.socket)
                visitor.socket.do_handshake()
            while self.ready and visitor.communicate():
                with self._changed:
                    # One that has just made way must not push out a newer one in its turn.
                    if visitor.socket not in self._open:
                        break
                    self._note_activity(visitor.socket)
        except OSError as error:
            logger.info("A connection ended early: %s", error)
        finally:
            with suppress(OSError):
                visitor.close()
            connections.close_all()
            self._forget(visitor.socket)

    def _encrypted(self, plain: HTTPConnection, tls: ssl.SSLContext) -> HTTPConnection:
        wrapped = tls.wrap_socket(plain.socket, server_side=True, do_handshake_on_connect=False)
        visitor = HTTPConnection(self, wrapped)
        visitor.remote_addr, visitor.remote_port = plain.remote_addr, plain.remote_port
        visitor.ssl_env = {"wsgi.url_scheme": "https"}
        return visitor

    def _note_activity(self, link: socket.socket) -> None:
        with self._changed:
            self._open.pop(link, None)
            self._open[link] = None
            if len(self._open) > MOST_CONNECTIONS:
                del self._open[oldest := next(iter(self._open))]
                _shut_down(oldest, socket.SHUT_RDWR)

    def _forget(self, link: socket.socket) -> None:
        with self._changed:
            self._open.pop(link, None)
            self._changed.notify_all()

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._tls:
            environ[OFFERS_TLS] = True
        body, length = environ["wsgi.input"], int(environ.get("CONTENT_LENGTH", 0))
        is_small = 0 <= length <= _SMALL_BODY_BYTES and not environ["wsgi.input_terminated"]
        if is_small and environ.get("CONTENT_TYPE") != _TUS_PART:
            content = body.read(length)
            if len(content) < length:
                start_response("400 Bad Request", [("Content-Length", "0")])
                return []
            environ["wsgi.input"] = io.BytesIO(content)
            response = self._answer_page(environ, start_response)
        else:
            response = self._answer_upload(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response
        if hasattr(response, "close"):
            response.close()
        return []

    def _answer_page(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        # It touches nothing, and must answer while every other thread waits for the database.
        if environ["PATH_INFO"] == "/healthz":
            return self._site(environ, start)
        # A station's entries go to an inbox, and wait for no lock.
        if environ["PATH_INFO"].endswith("/entries/"):
            return self._entries.submit(self._site, environ, start).result()
        may_wait = environ["REQUEST_METHOD"] not in ("GET", "HEAD")
        with self._writes if may_wait else nullcontext():
            return self._pages.submit(self._site, environ, start).result()

    def _answer_upload(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        """The body is streamed, so half an upload is kept when the link drops."""
        with self._uploads:
            try:
                response = self._site(environ, start)
            finally:
                connections.close_all()
        # Cheroot would read all that is left of a refused upload into memory at once.
        with suppress(OSError):
            while environ["wsgi.input"].read(1 << 20):
                pass
        return response

    def stop(self) -> None:
        """Answers under way get a few seconds to go out."""
        super().stop()
        with self._changed:
            for link in self._open:
                _shut_down(link, socket.SHUT_RD)
            self._changed.wait_for(lambda: not self._open, self.shutdown_timeout)
        for pool in (self._pages, self._entries):
            pool.shutdown(wait=False, cancel_futures=True)

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        """A visitor's broken link is not the operator's business."""
        is_the_link = traceback and isinstance(sys.exception(), ssl.SSLError | TimeoutError)
        logger.log(logging.INFO if is_the_link else level, msg, exc_info=traceback)


def _shut_down(link: socket.socket, how: int) -> None:
    # A TLS socket's own method would leave its other thread writing unencrypted.
    with suppress(OSError):
        socket.socket.shutdown(link, how)


def _allow_more_open_files() -> None:
    """macOS starts a process with room for 256, and Linux with 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
