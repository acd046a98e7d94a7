import csv
import io
import re
from datetime import timedelta
from types import SimpleNamespace

import av
import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ml.video import FPS
from tests.site.api.steps import at, program, send
from tests.site.support import embedded_clip, imported, run_jobs, text, url
from webapp.accounts.models import Role
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_runner
from webapp.actions.runners import add_runner, edit_runner
from webapp.footage.models import Recording, Track
from webapp.footage.scans import camera_at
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


class SeesTwo:
    long_side, frame_step = 416, 3

    def __call__(self, rgb):
        people = [[32, 18, 128, 162, 0.9], [240, 10, 300, 120, 0.2]]
        return np.reshape(people if rgb.shape[1] == 320 else [], (-1, 5))


@pytest.fixture
def clip(race, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "race_pipeline", lambda *_: SimpleNamespace(detector=SeesTwo()))
    clip = embedded_clip(race, "7", race.points.first(), 30000)
    clip.recording.file.save("original", ContentFile(film_with_location(tmp_path / "7.mp4")))
    clip.track.boxes = np.tile([0.1, 0.1, 0.4, 0.9], (25, 1)).tobytes()
    clip.track.video.save("sharp", ContentFile(b"sharp"))
    return clip


def made_anew(link, clip):
    """Its first frame, after checking that nothing was served before it was made."""
    assert Client().get(clip_url(link, clip)).status_code == 404
    assert "being prepared" in text(Client().get(link.get_absolute_url()))
    run_jobs("video")
    assert clip_url(link, clip) in text(Client().get(link.get_absolute_url()))
    with av.open(io.BytesIO(b"".join(Client().get(clip_url(link, clip))))) as shared:
        assert "location" not in shared.metadata
        return next(shared.decode(video=0)).to_ndarray(format="gray")


def test_a_clip_blurs_other_people_unless_an_owner_calls_its_camera_public(race, owner, clip):
    link, camera = link_runner(clip.runner), camera_at(clip.point.place, "Arch")
    Recording.objects.update(camera=camera)
    for action in ("private", "public", "private"):
        owner.post(url("camera_public", race, camera.pk), {"action": action})
        grey = made_anew(link, clip)
        assert grey[60:130, 45:190].std() > 100
        assert (grey[20:110, 245:295].std() > 100) == (action == "public")
        assert (grey[20:110, 245:295].std() < 10) == (action == "private")
    path, body = at(race, f"cameras/{camera.pk}/"), {"is_public": True}
    send(program(race.event.team, Role.EDITOR), "patch", path, body, 403)
    assert send(program(race.event.team), "patch", path, body)["is_public"]


def test_a_clip_never_shows_a_name_that_has_been_corrected_or_erased(race, clip):
    link = link_runner(clip.runner)
    before = made_anew(link, clip)
    edit_runner(clip.runner, {"name": "Another Name Altogether"})
    assert np.abs(made_anew(link, clip).astype(int) - before)[150:].max() > 100
    page = text(Client().get(link.get_absolute_url()))
    poster = Client().get(re.search('og:image" content="(.*?)"', page)[1])
    assert poster.content.startswith(b"\xff\xd8") and 'download="ultra-7-garanon.mp4"' in page
    erase_runner(add_runner(race, {"bib": "8"}))
    assert not Track.objects.get().shared_video


def test_everyones_link_comes_in_a_table_and_goes_in_one_step(race, editor):
    imported(race, "Bib,Name\n1,Runner A\n2,Runner B")
    earlier = link_runner(race.runners.get(bib="1")).get_absolute_url()
    table = editor.post(url("all_runner_links", race)).content.decode("utf-8-sig")
    first, second = csv.DictReader(table.splitlines())
    assert first["link"].endswith(earlier) and "Runner B" in text(Client().get(second["link"]))
    editor.post(url("all_runner_links", race), {"action": "revoke"})
    assert Client().get(second["link"]).status_code == 404
