"""A raw recording that was never closed."""

import pytest

from tests.ml.unclosed import unclosed_bytes
from tests.site.footage import painted
from tests.site.footage.raw import enter
from tests.site.support import run_jobs, text, url
from webapp.actions.cameras import place_recording
from webapp.footage.intake import take_in
from webapp.footage.models import Passage, Scan

pytestmark = pytest.mark.usefixtures("by_colour")


@pytest.fixture
def files(race, tmp_path):
    for bib, seconds in painted.MIDDLE_SECONDS.items():
        enter(race, bib, seconds)
    whole = painted.write(tmp_path / "b.mp4", race)
    empty_trail = painted.write(tmp_path / "a.mp4", race, 8, 9)
    return {"a": empty_trail, "b": unclosed_bytes(tmp_path / "b.mp4"), "whole b": whole}


@pytest.fixture
def send(race, tmp_path):
    def send(name, content, is_raw=True):
        (tmp_path / "sent").write_bytes(content)
        recording, _ = take_in(race, name, tmp_path / "sent", is_raw)
        run_jobs()
        return recording

    return send


def bibs():
    return sorted(bib for each in Passage.objects.all() for bib in each.confidences)


@pytest.mark.parametrize(("order", "is_raw"), [("ab", False), ("ba", True)])
def test_its_runners_are_found_whichever_file_comes_first(order, is_raw, editor, race, files, send):
    sent = {name: send(f"Garañón/{name}.mp4", files[name], is_raw or name == "a") for name in order}
    painted.work()
    assert bibs() == list(painted.COLOURS)
    assert Scan.objects.get(pk=sent["b"].pk).recording.file.read() == files["b"]
    assert text(editor.get(url("recordings", race))).count("never closed") == 1


def test_another_cameras_file_is_no_help_until_someone_says_so(editor, race, files, send):
    unclosed = send("card/b.mp4", files["b"])
    whole = Scan.objects.get(pk=send("Garañón/a.mp4", files["a"]).pk)
    assert "add a whole file" in text(editor.get(url("recordings", race))) and not bibs()
    camera = whole.recording.camera
    place_recording(Scan.objects.get(pk=unclosed.pk), camera.place, camera.name)
    painted.work()
    assert bibs() == list(painted.COLOURS)


def test_the_whole_file_replaces_a_copy_that_lacks_only_its_index(files, send):
    send("Garañón/b.mp4", files["b"])
    whole = send("Garañón/b.mp4", files["whole b"])
    painted.work()
    assert bibs() == list(painted.COLOURS) and Scan.objects.get().recording == whole
