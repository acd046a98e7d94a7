"""The wheel, installed beside the packages that the tests have, and run far from the checkout."""

import re
import subprocess
import sys
from importlib.metadata import distributions

import requests

from ml import __version__
from tests.live import servers
from tests.shared_data import ROOT


def test_an_install_serves_its_pages_and_writes_only_to_the_users_folder(tmp_path):
    install, user = tmp_path / "install", tmp_path / "user"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    options = ["--no-build-isolation", "--no-compile", f"--target={install}"]
    subprocess.run([*pip, *options, ROOT], check=True)
    [installed] = distributions(path=[str(install)])
    pins = re.findall(r"^\S+==\S+", (ROOT / "requirements.txt").read_text(), re.M)
    assert len(installed.requires) == len(pins)

    def files():
        """Without compiled modules, which Python writes where it can and otherwise does without."""
        paths = install.rglob("*")
        return {path for path in paths if path.suffix != ".pyc" and path.name != "__pycache__"}

    as_installed = files()
    variables = {"HOME": user, "PYTHONPATH": install}
    where = {"cwd": tmp_path, "env": variables, "text": True}
    program = install / "bin" / "splitsight"

    def run(*arguments):
        return subprocess.run([program, *arguments], capture_output=True, **where)

    assert run("--version").stdout == f"Splitsight {__version__}\n"
    listing = run("help").stdout
    assert "Usage: splitsight" in listing
    assert re.search(r"read_timing +Show what", listing)
    assert not re.search(r"^  \w+ *$|runserver", listing, re.M)
    assert "in a checkout" in run("bench", "clip").stderr
    compiled = run("shell", "-v0", "-c", "import numba; print(numba.config.CACHE_DIR)").stdout
    assert compiled.startswith(str(user))

    command = [program, "--no-workers", f"--port={servers.free_port()}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **where) as server:
        try:
            address = server.stdout.readline().split()[-1].rstrip("/")
            link = server.stdout.readline().split()[-1]
            page = requests.get(link, headers={"Accept-Language": "es"})
            assert "Crear la cuenta" in page.text
            assets = re.findall(r'"(/static/[^"]+)"', page.text)
            assert len(assets) >= 3
            for path in [*assets, "/api/v1/openapi.yaml"]:
                assert requests.get(address + path).status_code == 200, path
        finally:
            server.terminate()
    assert len(list(user.rglob("splitsight/splitsight.sqlite3"))) == 1
    assert files() == as_installed
