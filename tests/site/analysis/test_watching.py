import pytest

from tests.site.analysis.steps import alter, film_runners, moves
from tests.site.api.steps import at, program
from tests.site.direct_writes import labels_changed
from tests.site.support import embedded_clip, text, url
from webapp.actions.cameras import place_recording
from webapp.actions.deletion import delete_clip
from webapp.actions.times import type_time
from webapp.analysis.watching import race_signs
from webapp.footage.models import Scan
from webapp.races.models import Event
from webapp.races.stamps import renew_stamp


@pytest.fixture
def struggling(race):
    """Bib 3's two clips, in a race with no splits and no model. In the second they struggle."""
    for bib in range(1, 9):
        for point in race.points.all():
            embedded_clip(race, str(bib), point, bib, has_split=False)
    renew_stamp(race)
    earlier, later = race.clips.filter(bib="3").order_by("point__order")
    moves(later, [84, 0.01, 0.45, 0.8, 0])
    return earlier, later


def test_the_pages_name_a_struggling_runner_without_a_model(viewer, race, struggling):
    _, later = struggling
    (sign,) = race_signs(race)
    assert sign[:3] == (later.runner_id, later.pk, later.point_id)
    assert sign.reason == (
        "Beside an ordinary walk there at that hour: 49% slower, 26% fewer steps a minute, "
        "31% shorter steps. They were running in their last clip."
    )
    for address in (
        url("watch_list", race),
        later.get_absolute_url(),
        later.runner.get_absolute_url(),
    ):
        page = text(viewer.get(address))
        assert "Walking at about 2.8 km/h: 84 steps a minute, each about 55 cm." in page
        assert str(sign.reason) in page
    report = text(viewer.get(url("report", race)))
    assert "1 runner on the watch list" in report
    assert "too early to say whether the video adds" in report
    Event.objects.update(units="imperial")
    page = text(viewer.get(later.get_absolute_url()))
    assert "about 1.7 mph: 84 steps a minute, each about 22 in." in page


def test_a_sign_ends_with_a_clear_later_clip_or_with_its_own_clip(viewer, race, struggling):
    earlier, later = struggling
    moves(earlier, [84, 0.01, 0.45, 0.8, 0])
    moves(later, [170, 0.05, 1.5, 0.9, 1])
    assert race_signs(race) == []
    assert "Filmed again since" in text(viewer.get(url("watch_list", race)))
    moves(later, [240, 0.05, 0, 0.2, 1])
    assert [sign.clip_id for sign in race_signs(race)] == [earlier.pk]
    page = text(viewer.get(later.get_absolute_url()))
    assert "too unclear to measure" in page
    assert "240 steps" not in page
    delete_clip(earlier)
    assert race_signs(race) == []


def test_a_runner_who_is_still_out_comes_before_one_who_has_finished(viewer, race, struggling):
    earlier, later = struggling
    moves(race.clips.get(bib="5", point=earlier.point), [84, 0.01, 0.45, 0.8, 0])
    type_time(later.runner, later.point, "in", 50000, None)
    page = text(viewer.get(url("watch_list", race)))
    assert page.index("Runner 5") < page.index("Runner 3") < page.index("Finished")


def test_someone_who_is_not_on_the_start_list_is_listed_all_the_same(viewer, race, struggling):
    earlier, later = struggling
    race.clips.update(runner=None)
    labels_changed(race)
    page = text(viewer.get(url("watch_list", race)))
    assert later.recording.name in page
    assert "They were running in their last clip." in page
    assert "1 runner on the watch list" in text(viewer.get(url("report", race)))
    (entry,) = program(race.event.team).get(at(race, "watch-list/")).json()["results"]
    assert (entry["result"]["runner"], entry["earlier_clip"]) == (None, earlier.pk)
    assert race_signs(race) == []


@pytest.mark.parametrize("other_bib", ["1", "8"])
def test_a_second_clip_from_the_same_point_ends_no_sign(viewer, race, struggling, other_bib):
    _, later = struggling
    race.clips.filter(bib=other_bib, point=later.point).update(bib="3", runner=later.runner)
    labels_changed(race)
    assert [sign.clip_id for sign in race_signs(race)] == [later.pk]
    assert "Filmed again since" not in text(viewer.get(url("watch_list", race)))


def test_a_run_with_unclear_steps_is_not_called_a_walk_or_a_change(viewer, race, struggling):
    earlier, later = struggling
    moves(earlier, [170, 0.05, 1.5, 0.9, 1])
    moves(later, [0, 0, 1.5, 0.2, 0])
    for clip in race.clips.filter(bib__in="124", point=later.point):
        moves(clip, [115, 0.02, 0.8, 0.9, 0])
    assert "Much like other walkers" in text(viewer.get(clip.get_absolute_url()))
    page = text(viewer.get(later.get_absolute_url()))
    assert "Beside those who walked there at that hour" in page
    assert "Since their last clip" not in page


def test_a_recording_that_goes_to_another_camera_is_compared_with_that_ones(race, struggling):
    _, later = struggling
    assert len(race_signs(race)) == 1
    scan = Scan.objects.create(recording=later.recording, race=race)
    place_recording(scan, later.point.place, "Up the hill")
    assert race_signs(race) == []


def test_the_list_says_how_many_clips_it_has_not_seen(viewer, race, struggling):
    race.clips.filter(bib="8").first().embeddings.all().delete()
    labels_changed(race)
    assert "15 of the 16 clips could be compared" in text(viewer.get(url("watch_list", race)))


def test_the_api_gives_the_measures_and_the_list(race, struggling):
    api = program(race.event.team)
    earlier, later = struggling
    first, second = api.get(at(race, f"gait/?runner={later.runner_id}")).json()["results"]
    assert (first["is_running"], second["is_running"]) == (True, False)
    assert second["own"] == {"cadence_spm": 84, "speed_mps": 0.774, "step_m": 0.553}
    assert (second["earlier_clip"], second["others_running_share"]) == (earlier.pk, 0.875)
    assert (first["others_are_assumed"], second["others_are_assumed"]) == (False, True)
    (entry,) = api.get(at(race, "watch-list/")).json()["results"]
    assert (entry["gait"], entry["result"]["predicted_seconds"]) == (second, None)
    assert api.get(at(race, "gait/next-leg/")).json()["verdict"] == "too_few"


def test_a_calm_race_lists_nobody_however_far_off_an_estimate_is(viewer, race):
    late = embedded_clip(race, "99", race.points.first(), 34000)
    alter(late, lambda vectors: vectors.update(sb_rgb_512=3 * vectors["sb_rgb_512"]))
    film_runners(race, range(1, 21))
    assert "Nobody stands out" in text(viewer.get(url("watch_list", race)))
    assert "The video adds nothing to the splits" in text(viewer.get(url("report", race)))
