import hashlib
import io
import os
import socket
import socketserver
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from filelock import FileLock

from ml import weights
from ml.encoders.recipe import obtain_recipe
from ml.errors import InputError

PAPER = ["yolox_nano.onnx", "rgb_imagenet.pt", "flow_imagenet.pt"]


class Publisher(SimpleHTTPRequestHandler):
    """A file NAME.faults lists how the next requests for NAME fail: a status, or "cut"."""

    def do_GET(self):
        faults = Path(self.directory + self.path + ".faults")
        fault, _, rest = (faults.read_text() if faults.exists() else "").partition(" ")
        if not fault:
            return super().do_GET()
        faults.write_text(rest)
        self.send_response(200 if fault == "cut" else int(fault))
        self.send_header("Content-Length", "1000")
        self.end_headers()


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A folder served on loopback in place of every publisher. Each file holds its own name."""
    folder = tmp_path / "published"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(Publisher, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(weights.files, "RETRY_SECONDS", (0, 0))
    for name, source in weights.SOURCES.items():
        content = name.encode()
        (folder / name).write_bytes(content)
        blob = hashlib.sha1(b"blob " + str(len(content)).encode() + b"\0" + content)
        digest = (blob if source.is_git_blob else hashlib.sha256(content)).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        monkeypatch.setitem(weights.SOURCES, name, weights.Source(url, digest, source.is_git_blob))
    yield folder
    server.shutdown()
    server.server_close()


@pytest.fixture
def folders(tmp_path):
    (tmp_path / "supplied").mkdir()
    return weights.Folders(tmp_path / "downloads", tmp_path / "supplied")


def test_the_papers_weights_are_preferred_and_fetched_once_with_progress(publisher, folders):
    reports = []
    recipe = obtain_recipe(folders, progress=lambda *report: reports.append(report))
    assert (recipe.weight_set, recipe.flow_sha256 is None) == ("paper", False)
    assert reports == [(f"Downloading {name}", 1) for name in PAPER]
    (publisher / "yolox_nano.onnx").unlink()
    assert obtain_recipe(folders) == recipe


def test_hub_is_taken_when_paper_cannot_be_had_unless_paper_was_asked_for(publisher, folders):
    (publisher / "rgb_imagenet.pt").unlink()
    assert obtain_recipe(folders).weight_set == "hub"
    for asked in ({"weight_set": "paper"}, {"backbone": "i3d"}):
        with pytest.raises(InputError, match=r"could not be downloaded.*SPLITSIGHT_MODELS"):
            obtain_recipe(folders, **asked)
    with pytest.raises(InputError, match="belongs to the paper"):
        obtain_recipe(folders, weight_set="hub", backbone="i3d")


@pytest.mark.parametrize("name", PAPER[:2])
def test_a_download_with_the_wrong_hash_leaves_no_file(publisher, folders, name):
    (publisher / name).write_bytes(b"something else")
    with pytest.raises(InputError, match=r"wrong hash.*SPLITSIGHT_MODELS"):
        weights.obtain(name, folders)
    assert list(folders.downloads.glob(f"{name}*")) == []


def test_supplied_weights_are_fingerprinted_and_never_swapped(publisher, folders):
    for name in PAPER[:2]:
        (folders.supplied / name).write_bytes(b"my own")
    recipe = obtain_recipe(folders)
    assert "starts from the RGB" in recipe.summary
    assert obtain_recipe(folders, flow="tvl1").fingerprint != recipe.fingerprint
    (folders.supplied / "rgb_imagenet.pt").write_bytes(b"fine-tuned")
    assert obtain_recipe(folders).fingerprint != recipe.fingerprint
    with pytest.raises(InputError, match="is gone"):
        weights.obtain_exact("rgb_imagenet.pt", recipe.rgb_sha256, folders)


@pytest.fixture
def fetch_weights(settings, folders):
    settings.WEIGHTS_DOWNLOAD_DIR = folders.downloads

    def fetch(*arguments):
        call_command("fetch_weights", *arguments, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return fetch


def test_one_command_fetches_every_file_and_replaces_a_damaged_one(
    publisher, folders, fetch_weights
):
    assert fetch_weights().count("was downloaded") == len(weights.SOURCES)
    (folders.downloads / "rgb_imagenet.pt").write_bytes(b"half")
    printed = fetch_weights()
    assert printed.count("is already in") == len(weights.SOURCES) - 1
    assert (folders.downloads / "rgb_imagenet.pt").read_bytes() == b"rgb_imagenet.pt"
    assert "Ready to work without internet, with YOLOX" in printed


def test_what_could_not_be_fetched_is_named_and_is_not_waited_for_again(
    publisher, folders, fetch_weights
):
    (publisher / "rgb_imagenet.pt").rename(publisher / "away")
    printed = fetch_weights()
    assert "paper: rgb_imagenet.pt could not be downloaded" in printed
    assert "Ready to work without internet, with DETR" in printed
    with pytest.raises(CommandError, match="the paper weights are not whole"):
        fetch_weights("--weights=paper")

    (publisher / "away").rename(publisher / "rgb_imagenet.pt")
    assert obtain_recipe(folders).weight_set == "hub"
    for path in folders.downloads.iterdir():
        os.utime(path, (time.time() - 601,) * 2)
    assert obtain_recipe(folders).weight_set == "paper"


def test_asking_for_hub_once_does_not_make_it_the_default(publisher, folders):
    obtain_recipe(folders, weight_set="hub")
    assert obtain_recipe(folders).weight_set == "paper"


def test_waiting_for_another_download_reports_progress(publisher, folders):
    other = FileLock(folders.downloads / ".lock")
    other.acquire()
    path = weights.download(PAPER[0], folders.downloads, lambda *_: other.release())
    assert path.read_text() == PAPER[0]


@pytest.mark.parametrize(
    ("faults", "weight_set"),
    [("503", "paper"), ("cut 429", "paper"), ("503 503 503", "hub"), ("404", "hub")],
)
def test_a_download_is_tried_again_while_that_may_help(publisher, folders, faults, weight_set):
    (publisher / "rgb_imagenet.pt.faults").write_text(faults)
    assert obtain_recipe(folders).weight_set == weight_set


def test_the_papers_weights_are_not_ready_without_the_flow_file(publisher, fetch_weights):
    (publisher / "flow_imagenet.pt").unlink()
    with pytest.raises(CommandError, match="the paper weights are not whole"):
        fetch_weights("--weights=paper")
    assert "Ready to work without internet, with DETR" in fetch_weights()


@pytest.fixture
def set_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return partial(monkeypatch.setenv, "ALL_PROXY")


def test_weights_come_through_a_socks_proxy(publisher, folders, set_proxy):
    ports = []

    def relay(client, *_):
        client.recv(3)
        client.sendall(b"\5\0")
        ports.append(int.from_bytes(client.recv(10)[-2:]))
        client.sendall(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(("127.0.0.1", ports[-1])) as server:
            server.sendall(client.recv(4096))
            while piece := server.recv(4096):
                client.sendall(piece)

    with socketserver.TCPServer(("127.0.0.1", 0), relay) as proxy:
        set_proxy(f"socks5://127.0.0.1:{proxy.server_address[1]}")
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        assert weights.obtain(PAPER[0], folders).read_text() == PAPER[0]
    assert len(ports) == 1


@pytest.mark.parametrize(
    "address", ["socks://127.0.0.1:1", "socks4://127.0.0.1:1", "http://127.0.0.1:port"]
)
def test_a_proxy_that_cannot_be_used_gets_a_sentence(publisher, folders, set_proxy, address):
    set_proxy(address)
    with pytest.raises(InputError, match=r"ALL_PROXY.*socks5://"):
        obtain_recipe(folders)
