"""Empty databases with every table. Migrating takes seconds, so it is done once and then copied."""

import hashlib
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from benchmarks.support import servers
from tests.shared_data import CACHE, ROOT

SQLITE_FILE = "splitsight.sqlite3"


@cache
def _kept(suffix, make):
    """The file that `make` wrote for these very migrations and packages."""
    sources = [ROOT / "requirements.txt", *sorted(ROOT.glob("webapp/*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    path = CACHE / "databases" / f"{digest[:16]}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"), TemporaryDirectory(dir=path.parent) as home:
        if not path.exists():
            make(home).rename(path)
    return path


def _migrate(home, **variables):
    environment = servers.clean_environment(SPLITSIGHT_HOME=home, **variables)
    subprocess.run([*servers.MANAGE, "migrate", "-v0"], env=environment, check=True)


def _make_sqlite(home):
    _migrate(home)
    return Path(home, SQLITE_FILE)


def _make_dump(home):
    with servers.running_postgres() as server:
        _migrate(home, DATABASE_URL=server.url)
        dump = Path(home, "dump.sql")
        subprocess.run([servers.program("pg_dump"), "-f", dump, server.url], check=True)
    return dump


def empty_sqlite():
    return _kept(".sqlite3", _make_sqlite)


def give_sqlite(home):
    """Unless that data folder has a database already."""
    database = Path(home, SQLITE_FILE)
    if not database.exists():
        database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database.write_bytes(empty_sqlite().read_bytes())


def fill_postgres(url):
    options = ["-X", "--single-transaction", "--set=ON_ERROR_STOP=1"]
    command = [servers.program("psql"), *options, "-f", _kept(".sql", _make_dump), url]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
