"""The web server itself, around a small application, on loopback."""

import socket
import ssl
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse

import pytest
from django.urls import reverse

from tests.live.servers import eventually
from webapp.serving import server as server_module
from webapp.serving import upkeep
from webapp.serving.certificate import own_certificate
from webapp.serving.server import Server

# Only how long a test waits before it fails. A connection that is in the way stays for a minute.
PATIENCE_SECONDS = 20
LARGE = 10**8
STALLED = {
    "silent": b"",
    "in its handshake": b"\x16\x03\x01",
    "in its headers": b"GET / HTTP/1.1\r\nHost: a",
    "in a form": b"POST / HTTP/1.1\r\nContent-Length: 100\r\n\r\nbib=",
    "in an upload": b"POST / HTTP/1.1\r\nContent-Length: 100000000\r\n\r\nvideo",
    "reading a video": b"GET /video HTTP/1.1\r\n\r\n",
}


@pytest.fixture
def server(settings, tmp_path):
    settings.HOME_DIR = tmp_path

    def site(environ, start_response):
        body = environ["wsgi.input"].read()
        if environ["PATH_INFO"] == "/video":
            start_response("200 OK", [("Content-Length", str(LARGE))])
            return (bytes(10_000) for _ in range(LARGE // 10_000))
        running.requests_answered.append(environ)
        if environ["PATH_INFO"] == "/blocked":
            running.unblocked.wait()
        start_response("200 OK", [("Content-Length", str(len(body) + 2))])
        return [b"ok" + body]

    running = Server(("127.0.0.1", 0), site, own_certificate(["127.0.0.1"]).context)
    running.requests_answered, running.unblocked = [], threading.Event()
    running.trust = ssl.create_default_context(cafile=tmp_path / "tls" / "certificate.pem")
    running.expiration_interval = 0.02
    running.prepare()
    threading.Thread(target=running.serve, daemon=True).start()
    yield running
    running.unblocked.set()
    running.stop()


@pytest.fixture
def begin(server):
    """Opens a connection, and sends these bytes."""

    def send(content):
        link = links.enter_context(socket.socket())
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        link.settimeout(PATIENCE_SECONDS)
        link.connect(server.bind_addr)
        link.sendall(content)
        return link

    with ExitStack() as links:
        yield send


def ask(server, path, body=None, *, tls=False, **headers):
    with closing(HTTPConnection(*server.bind_addr, timeout=PATIENCE_SECONDS)) as connection:
        connection.connect()
        if tls:
            connection.sock = server.trust.wrap_socket(connection.sock, server_hostname="127.0.0.1")
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse().read()


@pytest.mark.parametrize("how", STALLED)
def test_stalled_connections_hold_up_no_probe_and_no_station(server, begin, how):
    for _ in range(40 if how == "reading a video" else 500):
        begin(STALLED[how])
    assert ask(server, "/healthz") == b"ok"
    assert ask(server, "/entries", b"12") == ask(server, "/entries", b"12", tls=True) == b"ok12"


def test_the_probe_answers_while_every_page_waits(server, begin):
    for _ in range(40):
        begin(b"GET /blocked HTTP/1.1\r\n\r\n")
    assert ask(server, "/healthz") == b"ok"


def test_writes_that_wait_for_the_database_hold_up_no_station_and_no_reader(server, begin):
    for _ in range(100):
        begin(b"POST /blocked HTTP/1.1\r\nContent-Length: 2\r\n\r\n12")
    eventually(lambda: len(server.requests_answered) >= 24, PATIENCE_SECONDS)
    assert ask(server, "/") == b"ok"
    for _ in range(10):
        begin(b"GET /blocked HTTP/1.1\r\n\r\n")
    eventually(lambda: len(server.requests_answered) >= 33, PATIENCE_SECONDS)
    for path in reverse("station_entries", args=[1, 1]), reverse("volunteer_entries", args=["a"]):
        assert ask(server, path, b"12") == b"ok12"


def test_at_the_limit_an_old_connection_makes_way(server, begin, monkeypatch):
    monkeypatch.setattr(server_module, "MOST_CONNECTIONS", 1)
    oldest = begin(b"GET / HTTP/1.1\r\n\r\n")
    answer = HTTPResponse(oldest)
    answer.begin()
    assert answer.read() == b"ok"
    assert ask(server, "/") == b"ok"
    assert oldest.recv(1) == b""


def test_the_answer_to_head_has_no_body(begin):
    link = begin(b"HEAD /video HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\nConnection: close\r\n\r\n")
    to_head, to_get, body = link.makefile("rb").read(10_000).split(b"\r\n\r\n")
    assert b"Content-Length: 100000000" in to_head
    assert (to_get[:12], body) == (b"HTTP/1.1 200", b"ok")


def test_half_a_form_is_never_taken_for_a_whole_one(server, begin):
    link = begin(STALLED["in a form"])
    link.shutdown(socket.SHUT_WR)
    assert (link.makefile("rb").readline().split()[1], server.requests_answered) == (b"400", [])


def test_a_header_with_underscores_cannot_pass_for_the_proxys(server):
    ask(server, "/", **{"X-Forwarded-For": "proxy", "X_Forwarded_For": "visitor"})
    assert server.requests_answered[0]["HTTP_X_FORWARDED_FOR"] == "proxy"


@pytest.mark.parametrize(("size", "status"), [(64 * 1024, b"200"), (64 * 1024 + 1, b"413")])
def test_headers_have_up_to_64_kb(begin, size, status):
    link = begin(b"GET / HTTP/1.0\r\nPad: ".ljust(size - 4, b"x") + b"\r\n\r\n")
    assert link.makefile("rb").readline().split()[1] == status


def test_a_chore_that_fails_backs_off_until_it_works(db):
    outcomes, pauses = [False] * 6 + [True], []

    class Ended:
        def wait(self, seconds):
            pauses.append(seconds)
            return not outcomes

    def step():
        assert outcomes.pop(0)

    upkeep.repeat(upkeep.Chore("Storing", step, 3, 60), Ended())
    assert pauses == [0, 6, 12, 24, 48, 60, 60, 3]
