"""The commands, variables and proxy configuration of docker/, run directly on loopback."""

import base64
import random
import re
import secrets
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPSConnection
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
import yaml

from tests.live import servers
from tests.live.steps import EMAIL, PASSWORD
from tests.shared_data import ROOT

MANAGE = [sys.executable, ROOT / "manage.py"]
MEGABYTE = 1 << 20
# Another address than the proxy's own, which only Linux has on loopback.
VISITOR = "127.0.0.2"
TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason=f"needs {VISITOR}")


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def compose_services(port, redis_port):
    secret_names = ("SPLITSIGHT_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
    dot_env = {name: secrets.token_hex(32) for name in secret_names}
    dot_env |= {"DOMAIN": f"localhost:{port}", "TLS": "internal"}
    compose = (ROOT / "docker" / "compose.yaml").read_text()
    compose = re.sub(r"\$\{(\w+):\?[^}]*\}", lambda found: dot_env[found[1]], compose)
    assert "${" not in compose, "a variable has a default, or may be left empty"
    compose = compose.replace("@redis:6379", f"@127.0.0.1:{redis_port}")
    return yaml.safe_load(compose.replace("@postgres:5432", f"@127.0.0.1:{port}"))["services"]


@pytest.fixture
def stack(tmp_path):
    """Two web processes and a worker, which start at once on an empty database."""
    caddy, folder = servers.program("caddy"), tmp_path
    port, redis_port, *web_ports = (servers.free_port() for _ in range(4))
    services = compose_services(port, redis_port)

    with ExitStack() as started:

        def start(name, command, **options):
            return started.enter_context(running(command, folder / f"{name}.log", **options))

        database_url = started.enter_context(servers.postgres(from_nothing=True))
        redis = [servers.program("redis-server"), *services["redis"]["command"][1:]]
        start("redis", [*redis, "--bind", "127.0.0.1", "--port", str(redis_port)], cwd=folder)
        variables = services["web"]["environment"] | {"DATABASE_URL": database_url}
        environment = servers.environment(folder / "home", **variables)
        serve = [*MANAGE, *services["web"]["command"], "--host=127.0.0.1"]
        webs = [start(f"web{p}", [*serve, f"--port={p}"], env=environment) for p in web_ports]
        start("worker", [*MANAGE, *services["gpu-worker"]["command"]], env=environment)
        on_loopback = {
            "HOME": str(folder),
            "LISTEN_ADDRESS": "127.0.0.1",
            "HTTP_PORT": str(servers.free_port()),
            "WEB_ADDRESSES": " ".join(f"127.0.0.1:{p}" for p in web_ports),
            "WAIT_FOR_WEB": "1s",
        }
        proxy = [caddy, "run", "--config", ROOT / "docker" / "Caddyfile"]
        start("proxy", proxy, env=services["proxy"]["environment"] | on_loopback)

        def log(name):
            return (folder / f"{name}.log").read_text()

        for web, web_port in zip(webs, web_ports, strict=True):
            name = f"web{web_port}"
            servers.eventually(lambda: "one-time" in log(name) or web.poll() is not None)  # noqa: B023
            assert web.poll() is None, log(name)
        servers.eventually(lambda: "certificate obtained" in log("proxy") and is_listening(port))
        trust = ssl.create_default_context(cafile=next(folder.rglob("root.crt")))
        yield SimpleNamespace(
            address=f"https://localhost:{port}",
            link=re.search(r"\S+/first-account/\S+", log(name))[0],
            trust=trust,
            environment=environment,
            webs=webs,
            web_ports=web_ports,
            log=log,
        )


def ask(stack, query):
    with psycopg.connect(stack.environment["DATABASE_URL"]) as database:
        return database.execute(query).fetchall()


def submit(browser, path, headers=None, **fields):
    browser.get(path)
    fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    return browser.post(path, data=fields, headers=headers)


def check_signing_in(stack, browser):
    account = {"email": EMAIL, "password1": PASSWORD, "password2": PASSWORD}
    assert submit(browser, stack.link, **account).status_code == 302
    browser.cookies.clear()
    right = {"username": EMAIL, "password": PASSWORD}
    elsewhere = {"Origin": "https://other.example"}
    assert submit(browser, "/sign-in/", elsewhere, **right).status_code == 403
    claimed = {"X-Forwarded-For": "192.0.2.1", "X_Forwarded_For": "192.0.2.2"}
    submit(browser, "/sign-in/", claimed, username=EMAIL, password="wrong")
    assert ask(stack, "SELECT host(ip_address) FROM axes_accessattempt") == [(VISITOR,)]
    response = submit(browser, "/sign-in/", **right)
    assert response.status_code == 302
    assert {c.name: c.secure for c in browser.cookies.jar} == {"csrftoken": True, "sessionid": True}
    assert "max-age=31536000" in response.headers["Strict-Transport-Security"]
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]


def upload_with_a_cut(stack, browser, race, content):
    metadata = f"filename {base64.b64encode(b'Hut/7.mp4').decode()}"
    creation = {"Upload-Length": str(len(content)), "Upload-Metadata": metadata}
    location = browser.post(f"{race}uploads/", headers=TUS | creation).headers["Location"]

    def offset():
        return int(browser.head(location, headers=TUS).headers["Upload-Offset"])

    whole = {"Upload-Offset": "0", "Content-Length": str(len(content))}
    headers = browser.build_request("PATCH", location, headers=TUS | whole).headers
    with closing(HTTPSConnection(headers["Host"], context=stack.trust)) as connection:
        connection.request("PATCH", location, content[: 4 * MEGABYTE], dict(headers))

    def send_the_rest():
        # A proxy that buffers would have passed on nothing of a request that was cut.
        if not (start := offset()):
            return False
        rest = TUS | {"Upload-Offset": str(start)}
        return browser.patch(location, content=content[start:], headers=rest).status_code == 204

    servers.eventually(send_the_rest, 30)


def test_an_organiser_signs_in_uploads_and_seeks_through_the_proxy(stack):
    transport = httpx2.HTTPTransport(verify=stack.trust, local_address=VISITOR)
    origin = {"Origin": stack.address}
    with httpx2.Client(
        base_url=stack.address, transport=transport, headers=origin, timeout=60
    ) as browser:
        check_signing_in(stack, browser)
        [(team,)] = ask(stack, "SELECT id FROM accounts_team")
        made = submit(browser, "/races/new/", name="Night Ultra", time_zone="UTC", team=team)
        race = re.match(r"/races/\d+/", made.headers["Location"])[0]
        # More than nginx's 1 MB, Django's 2.5 MB, or the 100 MB of hosted proxies.
        content = random.Random(0).randbytes(110 * MEGABYTE)
        upload_with_a_cut(stack, browser, race, content)

        [(clip,)] = servers.eventually(lambda: ask(stack, "SELECT id FROM footage_clip"), 60)
        stack.webs[0].kill()
        part = browser.get(f"{race}clips/{clip}/original/", headers={"Range": "bytes=-1000"})
        assert (part.status_code, part.content) == (206, content[-1000:])
        direct = httpx2.get(f"http://127.0.0.1:{stack.web_ports[1]}/sign-in/")
        assert direct.headers["Location"] == f"{stack.address}/sign-in/"
        # The worker finds that the file is no video.
        servers.eventually(lambda: ask(stack, "SELECT 1 FROM jobs_job WHERE status = 'failed'"))

        stack.webs[1].kill()
        assert browser.get(stack.link, headers={"Referer": stack.link}).status_code == 502
    servers.eventually(lambda: '"status":502' in stack.log("proxy"))
    assert "first-account" not in stack.log("proxy")


def test_djangos_deployment_checks_find_nothing(tmp_path):
    web = compose_services(servers.free_port(), servers.free_port())["web"]
    environment = servers.environment(tmp_path, **web["environment"])
    command = [*MANAGE, "check", "--deploy", "--fail-level=DEBUG"]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert printed == "System check identified no issues (2 silenced).\n"
