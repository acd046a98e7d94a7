"""Looking everywhere for someone who was erased."""

from pathlib import Path

from django.conf import settings

from tests.site.api.steps import at
from tests.site.statements.filmed import VIDEOS, person_of
from tests.site.support import url
from webapp.audit.models import Change
from webapp.footage.models import Deletion, Passage, Track
from webapp.races.models import Race

_PAGES = ("runners", "timing", "timing_csv", "review_timing", "clips", "recordings", "race_trail")
_PAGES += ("deleted_footage", "erased_runners", "board")
_LISTS = ("runners", "sightings", "splits", "passages", "statements", "clips", "changes")
_LISTS += ("timing-imports", "deletions", "notes", "drops")
_COMPLAINT = "an erased runner shows"


def assert_in_no_row(said, rows):
    for table, own in rows.items():
        text = repr(own).casefold()
        names = [name for name in said.erased_names if name.casefold() in text]
        assert not names, f"{_COMPLAINT} in {table}: {names}"
    assert not Change.objects.filter(pk__in=said.erased_entry_ids), f"{_COMPLAINT} in the trail"
    ids = set()
    for candidates in Passage.objects.values_list("candidates", flat=True):
        ids.update(row[0] for row in candidates)
    for appearances in Deletion.objects.values_list("appearances", flat=True):
        ids.update(each["runner"] for each in appearances)
    assert not ids & said.erased_ids, f"{_COMPLAINT} among candidates"
    tracked = {person_of(track).label for track in Track.objects.select_related("recording")}
    assert not tracked & said.erased_people, f"{_COMPLAINT}: {tracked & said.erased_people}"


def assert_in_no_file(said):
    """An original stays only if it shows others too."""
    own_videos = [
        video.content
        for video in VIDEOS.values()
        if not video.is_raw and {each.label for each in video.people} <= said.erased_people
    ]
    for path in filter(Path.is_file, Path(settings.MEDIA_ROOT).rglob("*")):
        content = path.read_bytes()
        pictured = content.decode().split() if content.startswith(b"picture of") else []
        assert not said.erased_people & set(pictured), f"{_COMPLAINT} in {path.name}: {content}"
        assert content not in own_videos, f"{_COMPLAINT} in {path.name}"


def assert_on_no_page(said, browser, api):
    for race in Race.objects.exclude(name="Earlier"):
        answers = [browser.get(url(page, race)) for page in _PAGES]
        for answer in answers + [api.get(at(race, f"{name}/")) for name in _LISTS]:
            text, path = answer.getvalue().decode(), answer.request["PATH_INFO"]
            assert answer.status_code == 200, path
            assert not [name for name in said.erased_names if name in text], f"{_COMPLAINT}: {path}"
