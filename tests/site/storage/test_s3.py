"""Files in a real SeaweedFS."""

import random
import re
import urllib.error
import urllib.request
from contextlib import closing
from fractions import Fraction
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import av
import numpy as np
import pytest
from botocore.config import Config
from botocore.response import StreamingBody
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from ml import video
from ml.errors import InputError
from ml.video import h264
from tests.live import servers
from tests.site.support import begin_upload, run_jobs, send_part, upload, url
from webapp.actions.uploads import store_uploads
from webapp.footage.intake import delete_clips, take_in
from webapp.footage.models import Recording, Upload
from webapp.serving.certificate import own_certificate
from webapp.storage import files
from webapp.storage.errors import StorageUnavailable
from webapp.storage.models import LooseFile
from workers import claims, runner


@pytest.fixture(scope="module")
def server():
    with servers.seaweed() as running:
        yield running


@pytest.fixture(autouse=True)
def bucket(server, settings, monkeypatch, tmp_path):
    """Returns a function that lists the keys."""
    for name, value in server.variables.items():
        monkeypatch.setenv(name, value)
    use(settings, location=tmp_path.name)
    listing = {"Bucket": "footage", "Prefix": f"{tmp_path.name}/"}
    return lambda: [o["Key"] for o in server.client.list_objects_v2(**listing).get("Contents", [])]


def use(settings, **options):
    backend = "webapp.storage.bucket.BucketStorage"
    options = {"bucket_name": "footage", **options}
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": backend, "OPTIONS": options}}


def on_each_answer(handle):
    events = default_storage.bucket.meta.client.meta.events
    events.register("after-call.s3.GetObject", lambda parsed, **_: handle(parsed))


def test_footage_is_private_served_in_ranges_and_deleted(editor, outsider, race, server, bucket):
    content = random.Random(0).randbytes(9 * 1024**2)
    address = url("original", race, upload(editor, race, "7.mp4", content).pk)
    for asked, wanted in [("2-5", content[2:6]), ("-300000", content[-300000:]), ("0-", content)]:
        response = editor.get(address, headers={"Range": f"bytes={asked}"})
        assert (response.status_code, b"".join(response.streaming_content) == wanted) == (206, True)
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert editor.get(address, headers={"If-None-Match": response["ETag"]}).status_code == 304
    assert editor.get(address, headers={"Range": f"bytes={len(content)}-"}).status_code == 416
    assert outsider.get(address).status_code == 404
    [key] = bucket()
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{server.variables['AWS_ENDPOINT_URL']}/footage/{key}")
    delete_clips(race.clips.all())
    files.sweep(timezone.now())
    assert bucket() == []


def test_nothing_is_overwritten_and_an_empty_file_is_a_file():
    names = [default_storage.save("a", ContentFile(content)) for content in (b"first", b"")]
    assert [default_storage.open(name).read() for name in names] == [b"first", b""]


def test_only_a_missing_key_is_a_missing_video(settings):
    with pytest.raises(InputError, match="missing"):
        video.probe(files.StoredVideo("recordings/a"))
    nobody = f"http://127.0.0.1:{servers.free_port()}"
    once = Config(retries={"total_max_attempts": 1})
    for wrong in ({"bucket_name": "other"}, {"secret_key": "wrong"}, {"endpoint_url": nobody}):
        use(settings, client_config=once, **wrong)
        with pytest.raises(StorageUnavailable):
            video.probe(files.StoredVideo("recordings/a"))
        with pytest.raises(StorageUnavailable):
            default_storage.check()


@pytest.mark.parametrize("breaks", [2, 3])
def test_a_body_that_breaks_off_is_fetched_again_or_is_an_outage(breaks):
    default_storage.save("a", ContentFile(b"footage"))
    cuts = [True] * breaks

    def cut(answer):
        if cuts and cuts.pop():
            answer["Body"] = StreamingBody(ContentFile(answer["Body"].read()[:3]), 7)

    on_each_answer(cut)
    if breaks < 3:
        assert default_storage.open("a").read() == b"footage"
    else:
        with pytest.raises(StorageUnavailable):
            default_storage.open("a")


def test_the_parts_of_a_killed_move_go_and_the_move_is_made_again(
    editor, race, server, bucket, monkeypatch, tmp_path
):
    monkeypatch.setattr("webapp.actions.uploads.AT_ONCE_BYTES", 0)
    send_part(editor, begin_upload(editor, race, "7.mp4", 7)["Location"], b"footage")
    name = LooseFile.objects.create(name=f"recordings/{Upload.objects.get().pk}-1").name
    server.client.create_multipart_upload(Bucket="footage", Key=f"{tmp_path.name}/{name}")
    assert server.client.list_multipart_uploads(Bucket="footage")["Uploads"]
    store_uploads()
    assert not server.client.list_multipart_uploads(Bucket="footage").get("Uploads")
    assert (Recording.objects.get().file.read(), len(bucket())) == (b"footage", 1)


class NoOne:
    long_side, frame_step, confident_score = 96, 3, 0.5

    def __call__(self, rgb):
        return np.zeros((0, 5))


def write_hour(path, tmp_path):
    """The same ten seconds of grain, over and over."""
    grain = np.random.default_rng(0).integers(100, 140, (50, 64, 96, 3), np.uint8)
    h264.write(grain, (96, 64), tmp_path / "once.mp4", {"preset": "ultrafast", "qp": "20"}, fps=5)
    with av.open(tmp_path / "once.mp4") as once, av.open(path, "w") as hour:
        stream = hour.add_stream_from_template(once.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in once.demux() if each.size]
        for number in range(3600 * 5):
            content, is_keyframe = packets[number % len(packets)]
            packet = av.Packet(content)
            packet.stream, packet.is_keyframe, packet.time_base = (
                stream,
                is_keyframe,
                Fraction(1, 5),
            )
            packet.pts, packet.dts, packet.duration = number, number, 1
            hour.mux(packet)
    return path


@pytest.mark.parametrize("suffix", ["mp4", "mts"])
def test_a_worker_fetches_only_its_part_of_an_hour(race, tmp_path, monkeypatch, suffix):
    nobody = SimpleNamespace(detector=NoOne(), recipe=SimpleNamespace(fingerprint=""))
    monkeypatch.setattr("workers.tasks.recordings.race_pipeline", lambda *_: nobody)
    path = write_hour(tmp_path / f"hour.{suffix}", tmp_path)
    recording, _ = take_in(race, "Hut/hour", path, is_raw=True)
    runner.run(claims.claim_next("video"))
    race.jobs.filter(kind="scan_part").exclude(arguments__part=17).delete()
    fetched = []
    on_each_answer(lambda answer: fetched.append(answer["ContentLength"]))
    run_jobs("video")
    scan = Recording.objects.get().scan
    assert (scan.part_count, scan.parts.get().index, scan.lost) == (30, 17, [])
    assert scan.still.read(2) == b"\xff\xd8"
    print(f"{sum(fetched)} of {recording.size_bytes} bytes, in {len(fetched)} requests")
    assert 1 / 30 < sum(fetched) / recording.size_bytes < 0.1


def test_deleting_from_a_versioned_bucket_leaves_no_version(server, settings):
    server.client.create_bucket(Bucket="versioned")
    versioning = {"Status": "Enabled"}
    server.client.put_bucket_versioning(Bucket="versioned", VersioningConfiguration=versioning)
    use(settings, bucket_name="versioned")
    for key in ("runner", "runner", "runner-2"):
        server.client.put_object(Bucket="versioned", Key=key, Body=b"footage")
    default_storage.check()
    for _ in range(2):
        default_storage.delete("runner")
    left = server.client.list_object_versions(Bucket="versioned")
    assert [each["Key"] for each in left["Versions"] + left.get("DeleteMarkers", [])] == [
        "runner-2"
    ]


@pytest.fixture
def gate(server, settings, tmp_path):
    """The bucket behind TLS. Notes each request's headers, and refuses the methods in `refused`."""
    settings.HOME_DIR, seen = tmp_path, SimpleNamespace(headers=[], refused=set())

    class Relay(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            seen.headers.append(str(self.headers).lower())
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command in seen.refused or "Transfer-Encoding" in self.headers:
                return self.send_error(403)
            with closing(HTTPConnection(server.variables["AWS_ENDPOINT_URL"][7:])) as store:
                store.request(self.command, self.path, body, self.headers)
                answer = store.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name != "Transfer-Encoding":
                        self.send_header(name, value)
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        context = own_certificate(["127.0.0.1"]).context
        relay.socket = context.wrap_socket(relay.socket, server_side=True)
        Thread(target=relay.serve_forever, args=[0.05]).start()
        address, trusted = (
            f"https://127.0.0.1:{relay.server_port}",
            tmp_path / "tls/certificate.pem",
        )
        use(settings, location=tmp_path.name, endpoint_url=address, verify=str(trusted))
        yield seen
        relay.shutdown()


@pytest.mark.parametrize("size_bytes", [7, 9 * 1024**2])
def test_over_tls_no_optional_checksum_is_sent(gate, size_bytes):
    content = random.Random(0).randbytes(size_bytes)
    assert default_storage.open(default_storage.save("a", ContentFile(content))).read() == content
    assert not re.findall("x-amz-(?:sdk-)?checksum|x-amz-trailer|aws-chunked", str(gate.headers))


def test_a_bucket_that_refuses_writes_is_failing(gate, bucket):
    default_storage.check()
    assert bucket() == []
    gate.refused.add("PUT")
    with pytest.raises(StorageUnavailable):
        default_storage.save("a", ContentFile(b"footage"))
    with pytest.raises(StorageUnavailable):
        default_storage.check()
