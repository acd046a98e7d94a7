import csv
from datetime import timedelta
from types import SimpleNamespace

import av
import numpy as np
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ml.video import FPS
from tests.site.support import embedded_clip, imported, run_jobs, text, url
from webapp.actions.links import link_runner
from workers.tasks import sharing

PLACE = "+28.0000-015.6000/"


def clip_url(link, clip):
    return reverse("own_clip", args=[link.token, clip.pk])


def test_it_shows_their_splits_and_forecast_and_nobody_elses(race):
    race.start = timezone.now() - timedelta(hours=26)
    race.save()
    imported(race, "Bib,Name,Garañón\n1,Runner A,25:00:00\n2,Runner B,25:30:00")
    page = text(Client().get(link_runner(race.runners.get(bib="1")).get_absolute_url()))
    assert all(words in page for words in ("Runner A", "25:00:00", "Forecast", "Roque Nublo"))
    assert not any(words in page for words in ("Runner B", "25:30:00", "/races/"))


def test_it_serves_only_the_blurred_video_of_a_clip_that_is_theirs_now(race, editor, store_files):
    own, other = (embedded_clip(race, bib, race.points.first(), 30000) for bib in "78")
    link = link_runner(own.runner)
    store_files()
    assert b"".join(Client().get(clip_url(link, own))) == b"shared_video"
    assert Client().get(clip_url(link, other)).status_code == 404
    editor.post(url("match_clip", race, own.pk), {"bib": "8"})
    assert Client().get(clip_url(link, own)).status_code == 404


def film_with_location(path):
    with av.open(path, "w") as container:
        container.metadata["location"] = PLACE
        stream = container.add_stream("libx264", FPS, {"crf": "10"}, width=320, height=180)
        squares = np.kron(np.indices((45, 80)).sum(0) % 2 * 255, np.ones((4, 4))).astype(np.uint8)
        for _ in range(30):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(squares, "gray")))
        container.mux(stream.encode())
    return path.read_bytes()


class SeesTheRunner:
    long_side, frame_step = 416, 3

    def __call__(self, rgb):
        return np.array([[32, 18, 128, 162, 0.9]])


def test_a_clip_is_blurred_on_the_first_visit_and_loses_its_location(race, tmp_path, monkeypatch):
    pipeline = SimpleNamespace(detector=SeesTheRunner())
    monkeypatch.setattr(sharing, "race_pipeline", lambda *_: pipeline)
    clip, original = embedded_clip(race, "7", race.points.first(), 30000), tmp_path / "7.mp4"
    clip.recording.file.save("original", ContentFile(film_with_location(original)))
    clip.track.boxes = np.tile([0.1, 0.1, 0.4, 0.9], (25, 1)).tobytes()
    clip.track.video.save("sharp", ContentFile(b"sharp"))
    link = link_runner(clip.runner)
    assert "being prepared" in text(Client().get(link.get_absolute_url()))
    assert Client().get(clip_url(link, clip)).status_code == 404
    run_jobs("video")

    assert clip_url(link, clip) in text(Client().get(link.get_absolute_url()))
    (shared := tmp_path / "shared.mp4").write_bytes(b"".join(Client().get(clip_url(link, clip))))
    with av.open(original) as before, av.open(shared) as after:
        assert "location" in before.metadata and "location" not in after.metadata
        grey = next(after.decode(video=0)).to_ndarray(format="gray")
    assert grey[80:150, 45:115].std() > 100 and grey[:, 140:].std() < 5


def test_everyones_link_comes_in_a_table_and_goes_in_one_step(race, editor):
    imported(race, "Bib,Name\n1,Runner A\n2,Runner B")
    earlier = link_runner(race.runners.get(bib="1")).get_absolute_url()
    table = editor.post(url("all_runner_links", race)).content.decode("utf-8-sig")
    first, second = csv.DictReader(table.splitlines())
    assert first["link"].endswith(earlier) and "Runner B" in text(Client().get(second["link"]))
    editor.post(url("all_runner_links", race), {"action": "revoke"})
    assert Client().get(second["link"]).status_code == 404
