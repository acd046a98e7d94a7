import pytest

from tests.site.support import text, upload, url
from webapp.actions.course import PointEdit, edit_course


def matched(clip):
    clip.refresh_from_db()
    return clip.bib, clip.runner and clip.runner.name, clip.point and clip.point.name


def add_runner(client, race, bib, name):
    client.post(url("runners", race), {"bib": bib, "name": name})
    return race.runners.get(bib=bib)


def test_footage_may_come_before_its_runner(editor, race):
    clip = upload(editor, race, "0417_roque-nublo.MOV", b"a")
    assert matched(clip) == ("0417", None, "Roque Nublo")
    add_runner(editor, race, "417", "Runner A")
    assert matched(clip) == ("417", "Runner A", "Roque Nublo")


def test_a_correction_stays_and_repeats_no_video_work(editor, race):
    add_runner(editor, race, "8", "Runner B")
    clip = upload(editor, race, "Roque Nublo/7.mp4", b"a")
    clip.jobs.update(status="done")
    editor.post(url("match_clip", race, clip.pk), {"bib": "8"})
    editor.post(url("match_clip", race, clip.pk), {"point": race.points.first().pk})
    add_runner(editor, race, "7", "Runner A")
    assert matched(clip) == ("8", "Runner B", "Garañón")
    assert clip.jobs.get().status == "done"


def test_a_runner_who_changes_bib_keeps_their_clips(editor, race):
    runner = add_runner(editor, race, "7", "Runner A")
    clip = upload(editor, race, "Garañón/7.mp4", b"a")
    editor.post(runner.get_absolute_url(), {"save": "details", "bib": "70", "name": "Runner A"})
    add_runner(editor, race, "7", "Runner B")
    assert matched(clip) == ("70", "Runner A", "Garañón")


def test_an_unknown_folder_is_asked_about_once(editor, race):
    first = upload(editor, race, "RP2/7.mp4", b"a")
    assert "clip in <code>RP2</code> from?" in text(editor.get(url("clips", race)))
    editor.post(url("place_folder", race), {"folder": "RP2", "point": race.points.last().pk})
    second = upload(editor, race, "RP2/8.mp4", b"b")
    assert matched(first)[2] == matched(second)[2] == "Roque Nublo"


def test_a_clip_can_be_cancelled_and_retried(editor, race):
    clip = upload(editor, race, "7.mp4", b"a")
    editor.post(url("clip_job", race, clip.pk), {"action": "cancel"})
    assert "Cancelled." in text(editor.get(url("clips", race)))
    editor.post(url("clip_jobs", race), {"action": "retry"})
    progress = editor.get(url("clip_progress", race), {"ids": clip.pk})
    assert "Waiting for a worker" in text(progress)


def test_a_files_name_stays_text(editor, race):
    clip = upload(editor, race, "<img src=x>/<script>7.mp4", b"a")
    for page in (url("clips", race), clip.get_absolute_url()):
        assert "&lt;script&gt;7.mp4" in text(editor.get(page))
        assert "<img src=x>" not in text(editor.get(page))


def test_the_table_takes_the_same_queries_for_any_number_of_clips(
    editor, race, django_assert_max_num_queries
):
    for bib in range(40):
        upload(editor, race, f"Garañón/{bib}.mp4", b"%d" % bib)
    with django_assert_max_num_queries(30):
        assert text(editor.get(url("clips", race))).count(".mp4</a>") == 40


def rename(point, name):
    edit_course(point.race, [PointEdit(point.pk, {"name": name})])


def test_a_renamed_point_keeps_its_clips_and_its_folder(editor, race):
    first, second = race.points.all()
    clip = upload(editor, race, "Garañón/7.mp4", b"a")
    rename(first, "Hut")
    assert matched(clip)[2] == matched(upload(editor, race, "Garañón/8.mp4", b"b"))[2] == "Hut"
    rename(second, "Garañón")
    assert matched(clip)[2] == "Hut"


def test_a_clip_takes_its_lap_once_the_course_has_it(editor, race):
    clip = upload(editor, race, "Garañón (lap 2)/7.mp4", b"a")
    edit_course(race, [PointEdit(None, {"name": "Garañón (lap 2)"})])
    assert matched(clip)[2] == "Garañón (lap 2)"


def test_a_chosen_point_that_is_deleted_applies_again_when_it_is_back(editor, race):
    clip, point = upload(editor, race, "Garañón/7.mp4", b"a"), race.points.last()
    editor.post(url("match_clip", race, clip.pk), {"point": point.pk})
    edit_course(race, [PointEdit(point.pk, None)])
    assert matched(clip)[2] is None
    edit_course(race, [PointEdit(None, {"name": "Roque Nublo"})])
    assert matched(clip)[2] == "Roque Nublo"


def test_a_folders_answer_moves_no_clip_whose_name_gives_a_point(editor, race):
    named, plain = (upload(editor, race, f"card/{n}.mp4", n.encode()) for n in ("7 garañón", "8"))
    editor.post(url("place_folder", race), {"folder": "card", "point": race.points.last().pk})
    add_runner(editor, race, "9", "Runner C")
    later = upload(editor, race, "card/9 garañón.mp4", b"c")
    assert [matched(each)[2] for each in (named, plain, later)] == [
        "Garañón",
        "Roque Nublo",
        "Garañón",
    ]
    stale = {"folder": "card", "point": race.points.first().pk}
    assert "card is Roque Nublo" in text(editor.post(url("place_folder", race), stale, follow=True))


def test_a_wrong_answer_about_a_folder_can_be_undone(editor, race):
    names = ("card/7 roque nublo.mp4", "card/8.mp4", "other/9.mp4", "card/10.mp4")
    clips = [upload(editor, race, name, name.encode()) for name in names[:3]]
    answer = {"folder": "card", "point": race.points.last().pk}
    for folder in ("card", "other"):
        editor.post(url("place_folder", race), answer | {"folder": folder})
    clips.append(upload(editor, race, names[3], b"later"))
    assert "<code>card</code> are from Roque Nublo" in text(editor.get(url("clips", race)))
    for _ in range(2):
        editor.post(url("place_folder", race), answer | {"undo": ""})
    assert "2 clips in <code>card</code> from?" in text(editor.get(url("clips", race)))
    editor.post(url("place_folder", race), answer | {"point": race.points.first().pk})
    assert [matched(each)[2] for each in clips] == ["Roque Nublo", "Garañón"] * 2


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_a_stale_page_undoes_no_correction(headers, editor, owner, race):
    clip, (first, last) = upload(editor, race, "Garañón/7.mp4", b"a"), race.points.all()
    path, shown = url("match_clip", race, clip.pk), {"initial-bib": "7", "initial-point": first.pk}
    editor.post(path, {"bib": "8"})
    owner.post(path, shown | {"bib": "7", "point": last.pk}, headers=headers)
    refusal = text(owner.post(path, shown | {"bib": "9"}, headers=headers))
    assert "It is now “8”. Save again to replace that with “9”." in refusal
    assert 'name="initial-bib" value="8"' in refusal
    assert matched(clip) == ("8", None, "Roque Nublo")


@pytest.mark.parametrize("query", ["NUNEZ", "garanon", "GARAÑÓN/7"])
def test_search_ignores_case_and_accents(query, editor, race):
    add_runner(editor, race, "7", "Ana Núñez")
    for name in ("Garañón/7.mp4", "Roque Nublo/8.mp4"):
        upload(editor, race, name, name.encode())
    page = text(editor.get(url("clips", race), {"q": query}))
    assert "7.mp4</a>" in page and "8.mp4</a>" not in page
