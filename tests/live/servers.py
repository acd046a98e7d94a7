"""Real servers on loopback, which a test starts and stops itself."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.support import servers
from benchmarks.support.servers import free_port
from ml.errors import InputError
from tests.live import databases


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.2)
    return result


def program(name):
    """Skips by name on a machine without it, except in CI, which must cover it."""
    try:
        return servers.program(name)
    except InputError:
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")


@contextmanager
def postgres(from_nothing=False):
    """Yields a DATABASE_URL, whose database has every table unless it is `from_nothing`."""
    program("initdb")
    with servers.running_postgres() as server:
        if not from_nothing:
            databases.fill_postgres(server.url)
        yield server.url


@contextmanager
def redis():
    """Yields a REDIS_URL."""
    program("redis-server")
    with servers.running_redis() as server:
        yield server.url


class Seaweed:
    """An S3 server with one bucket. It may be stopped and started again, and keeps its files."""

    def __init__(self, folder):
        self._folder, self._process, self._ports = folder, None, set()
        while len(self._ports) < 8:
            self._ports.add(free_port())
        self._ports = list(self._ports)
        # What switches a site to it. With keys given, boto3 asks no other host for any.
        self.variables = {
            "SPLITSIGHT_STORAGE_URL": "s3://footage/site",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports[0]}",
            "AWS_ACCESS_KEY_ID": "splitsight",
            "AWS_SECRET_ACCESS_KEY": "only-for-tests",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.client = boto3.Session(
            self.variables["AWS_ACCESS_KEY_ID"],
            self.variables["AWS_SECRET_ACCESS_KEY"],
            region_name=self.variables["AWS_DEFAULT_REGION"],
        ).client(
            "s3",
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            config=Config(retries={"total_max_attempts": 1}, defaults_mode="legacy"),
        )

    def start(self):
        parts = ("s3", "master", "volume", "filer")
        ports = [f"-{part}.port{kind}" for kind in ("", ".grpc") for part in parts]
        command = [
            program("weed"),
            "server",
            "-s3",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.peers=none",
            "-master.volumeSizeLimitMB=1024",
            "-volume.max=32",
            "-volume.minFreeSpace=0",
            "-s3.port.iceberg=0",
            "-s3.localSocket=s3.sock",
            "-filer.localSocket=filer.sock",
            *(f"{option}={port}" for option, port in zip(ports, self._ports, strict=True)),
        ]
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                command, cwd=self._folder, env=self.variables, stdout=log, stderr=log
            )
        eventually(self._takes_files, 60)

    def _takes_files(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket="footage")
            return self.client.put_object(Bucket="footage", Key="ready", Body=bytes(4096))

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()
        # It has no option for where these go.
        for port in self._ports:
            for leftover in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                leftover.unlink()


@contextmanager
def seaweed():
    """Yields a running `Seaweed`: `site(home, **server.variables)` keeps its files there."""
    with tempfile.TemporaryDirectory() as folder:
        server = Seaweed(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()


def environment(home, **variables):
    # Named, so that no test tries the publishers of the paper's weights.
    variables.setdefault("SPLITSIGHT_WEIGHTS", "hub")
    # Or how many there are would depend on the machine.
    variables.setdefault("SPLITSIGHT_VIDEO_PROCESSES", 1)
    return servers.clean_environment(**{"SPLITSIGHT_HOME": home} | variables)


def site(home, *arguments, port=0, from_nothing=False, **variables):
    """The running product, by default with its workers. `variables` go into its environment."""
    if not (from_nothing or "DATABASE_URL" in variables):
        databases.give_sqlite(home)
    return servers.running_site(arguments or ["serve"], port, environment(home, **variables))


def site_alone(home, **options):
    """With no workers, for a test that needs no job done."""
    return site(home, "serve", "--no-workers", **options)
