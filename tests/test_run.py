"""`./run` on machines that it can and cannot install on."""

import platform
import runpy
import shutil
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.shared_data import ROOT

GLIBC = ("glibc", "2.28")


@pytest.fixture
def script(tmp_path):
    """A copy, beside which nothing is installed yet."""
    (tmp_path / "requirements.txt").touch()
    return runpy.run_path(shutil.copy(ROOT / "run", tmp_path))


def pretend(monkeypatch, **answers):
    for name, answer in answers.items():
        monkeypatch.setattr(platform, name, lambda answer=answer: answer)


@pytest.mark.parametrize(
    ("system", "machine", "release", "libc", "words"),
    [
        ("Darwin", "x86_64", "24.1.0", None, "Intel Mac"),
        ("Darwin", "arm64", "22.6.0", None, "macOS 14 or later"),
        ("Linux", "armv7l", "6.1", GLIBC, "armv7l"),
        ("Linux", "x86_64", "6.1", ("glibc", "2.17"), "has glibc 2.17"),
        ("Linux", "x86_64", "6.1", ("", ""), "another C library"),
        ("Windows", "AMD64", "11", None, "this is Windows"),
        ("Darwin", "arm64", "23.0.0", None, ""),
        ("Linux", "aarch64", "6.1", GLIBC, ""),
    ],
)
def test_an_unsupported_machine_is_named_before_anything_is_installed(
    script, monkeypatch, tmp_path, system, machine, release, libc, words
):
    pretend(monkeypatch, system=system, machine=machine, release=release, libc_ver=libc)
    assert bool(script["why_unsupported"]()) == bool(words)
    if words:
        with pytest.raises(SystemExit, match=words):
            script["main"]([])
        assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize("minor", ["9", "15"])
def test_an_unsuitable_python_looks_for_another(script, monkeypatch, tmp_path, minor):
    pretend(monkeypatch, python_version_tuple=("3", minor, "0"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=f"3.11 to 3.14, and this is 3.{minor}"):
        script["main"]([])
    (tmp_path / "python3.12").symlink_to(sys.executable)
    assert script["suitable_python"]() == str(tmp_path / "python3.12")


def test_the_wheel_asks_for_the_same_pythons(script):
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    versions = [f"3.{minor}" for minor in range(20, 5, -1)]
    assert list(SpecifierSet(wanted).filter(versions)) == script["PYTHONS"]
