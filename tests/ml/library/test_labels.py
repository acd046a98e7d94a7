from datetime import datetime, timedelta

import pytest
from django.core.management import CommandError

from ml import library
from ml.errors import InputError
from ml.study.labelling import labelled
from tests.ml.library.test_model_file import race, run, saved


def read(tmp_path, *cells):
    lines = [f"{n}.mp4;{bib};A;{seconds}" for n, (bib, seconds) in enumerate(cells)]
    (tmp_path / "a.csv").write_text("\n".join(["file;bib;point;crt_seconds", *lines]))
    rows, _ = labelled([f"{n}.mp4" for n in range(len(cells))], tmp_path / "a.csv")
    return [(row.bib, row.crt_seconds) for row in rows.values()]


def test_a_point_is_a_decimal_mark_only_if_the_table_shows_it(tmp_path):
    assert read(tmp_path, (1, "929.626"), (2, "1030.125")) == [("1", 929.626), ("2", 1030.125)]
    with pytest.raises(InputError, match=r"row 3: crt_seconds is 29\.626, which may be thousands"):
        read(tmp_path, (1, "900"), (2, "29.626"), (3, "130.232"))


def test_a_runner_is_one_runner_however_the_bib_is_written(tmp_path):
    bibs = ("557", "557.0", "５５７", "Ana de Paz")
    assert {bib for bib, _ in read(tmp_path, *((b, 9000) for b in bibs))} == {"557", "Ana de Paz"}
    with pytest.raises(InputError, match="bib is #N/A; fill it in"):
        read(tmp_path, ("#N/A", 9000))


def test_hours_in_place_of_seconds_get_a_warning():
    embeddings, rows = race(0, runners=12)
    hours, said = [library.Row(r.file, r.bib, "A", r.crt_seconds / 3600) for r in rows], []
    library.fit((embeddings, hours), config="gait", say=said.append)
    assert "check that crt_seconds is in seconds" in said[0]


def timing_file(path, rows, written):
    lines = [f"{row.bib.removeprefix('bib')},{written(round(row.crt_seconds))}" for row in rows]
    path.write_text("\n".join(["Bib,A", *lines]))
    return path


def test_python_can_answer_a_timing_files_question(tmp_path):
    embeddings, rows = race(0, runners=12)
    path = timing_file(tmp_path / "t.csv", rows, lambda seconds: timedelta(seconds=seconds))
    with pytest.raises(InputError, match=r"library.read_timing\(path, time_kind=...\).*elapsed"):
        library.fit((embeddings, path))
    timing = library.read_timing(path, time_kind="elapsed")
    outcome = library.study(embeddings, timing, configs="sb_rgb_4", regressors="lr", repeats=1)
    expected = {row.file: round(row.crt_seconds) for row in rows}
    assert {each.file: each.crt_seconds for each in outcome.predictions()} == expected


def test_each_race_has_its_own_start_at_the_same_hour(tmp_path):
    files, labels, starts = (
        [],
        [],
        [datetime.fromisoformat(f"{year}-03-01T23:00") for year in (2024, 2025)],
    )
    for start in starts:
        embeddings, rows = race(start.year, runners=12)
        path, table = saved(tmp_path, start.year, embeddings, rows)
        files.append(path)
        labels.append(timing_file(table, rows, lambda s, at=start: at + timedelta(seconds=s)))
    command = ["train", *files, "--labels", *labels, "--out", tmp_path / "m", "--start"]
    run(*command, "2024-03-01T23:00", "2025-03-01T23:00")
    card = library.Model.load(tmp_path / "m").card
    assert (card.clips, card.start_seconds) == (24, [23 * 3600]) and card.mae_minutes < 120
    with pytest.raises(CommandError, match="start at different times of day"):
        run(*command, "2024-03-01T23:00", "2025-03-01T20:00")
    with pytest.raises(CommandError, match=r"2025\.csv"):
        run(*command, "2024-03-01T23:00")
