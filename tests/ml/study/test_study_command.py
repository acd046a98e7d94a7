import csv
import io
import json
import re
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from PIL import Image

from ml import __version__
from ml.regression.configs import possible_configs
from ml.study import exports, published, work
from ml.study.dataset import read_dataset
from ml.study.outcome import carry_out
from ml.study.plan import Settings, plan_study
from tests.ml.regression.races import CONFIG, WIDTH, race_labels, race_vectors

LABELS = race_labels(runners=14)
FILES = [
    f"card/P{point}/{bib}.mp4" for bib, point in zip(LABELS.runners, LABELS.points, strict=True)
]
ROWS = [
    [file.removeprefix("card/"), bib, f"P{9 - point}", seconds]
    for file, bib, point, seconds in zip(FILES, *list(vars(LABELS).values())[:3], strict=True)
]
VECTORS = race_vectors(LABELS, fatigue=0.5)
RGB = f"sb_rgb_{WIDTH}"


@pytest.fixture
def save(tmp_path):
    def save(name="race", rows=ROWS, vectors=VECTORS, **arrays):
        np.savez(tmp_path / f"{name}.npz", **{"files": FILES, **vectors, **arrays})
        with (tmp_path / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["file", "bib", "point", "crt_seconds"], *rows])
        return tmp_path / f"{name}.npz", tmp_path / f"{name}.csv"

    return save


def printed(paths, *options):
    output = io.StringIO()
    usual = ["--labels", paths[1], "--repeats", 1, "--regressors", "lr", "default"]
    call_command("study", paths[0], *usual, *options, stdout=output, stderr=io.StringIO())
    return output.getvalue()


def study(paths, *options):
    return json.loads(printed(paths, "--json", *options))


def recipe(backbone):
    return json.dumps({"fingerprint": backbone, "backbone": backbone})


def test_both_contexts_of_i3d_give_the_papers_sixteen_configs():
    keys = [
        f"{c}_{s}_{w}" for c in ("sb", "bb", "bg") for s in ("rgb", "flow") for w in (400, 1024)
    ]
    assert possible_configs(keys) == list(dict.fromkeys(name for name, _ in published.TABLE_ONE))


def test_it_gives_every_cell_every_baseline_and_a_verdict(save):
    results = study(save())
    assert len(results["results"]) == 4 * 2
    for row in results["results"]:
        assert row["protocol"] == "by_runner"
        assert row["mae"] == pytest.approx(row["mae_minutes"] * 60 / LABELS.crt_seconds.max())
        assert row["interval_minutes"][0] < row["mae_minutes"] < row["interval_minutes"][1]
        assert len(row["quartiles"]) == 4
    names = [row["name"] for row in results["baselines"]]
    assert names == ["overall_median", "point_median", "previous_split", "background"]
    (verdict,) = results["verdicts"]
    assert (verdict["config"], verdict["regressor"], verdict["kind"]) == (
        CONFIG,
        "default",
        "runner",
    )


def test_the_seed_alone_decides_the_numbers(save, monkeypatch):
    options = ["--configs", CONFIG, "--regressors", "gb", "--repeats", 2]
    first = study(save(), *options)["results"]
    assert study(save(), *options, "--seed", 1)["results"] != first
    monkeypatch.setattr(work, "_LEAST_VALUES_FOR_PROCESSES", 0)
    monkeypatch.setattr(work, "core_count", lambda: 2)
    assert study(save(rows=ROWS[::-1]), *options)["results"] == first


def test_with_shuffled_labels_no_protocol_beats_its_baseline(save):
    times = np.random.default_rng(0).permutation(LABELS.crt_seconds)
    rows = [[*row[:3], seconds] for row, seconds in zip(ROWS, times, strict=True)]
    protocols = ["by_runner", "paper", "forward", "by_point"]
    results = study(save(rows=rows), "--configs", CONFIG, "--protocols", *protocols)
    assert [verdict["kind"] for verdict in results["verdicts"]] == ["nothing"] * 4


def test_knowing_the_runner_fools_plain_folds_but_not_folds_by_runner(save):
    paths = save(vectors=race_vectors(LABELS, identity=2))
    results = study(paths, "--configs", CONFIG, "--protocols", "paper", "by_runner")
    plain, by_runner = (row["mae"] for row in results["results"] if row["regressor"] == "lr")
    assert plain < 0.7 * by_runner
    assert results["verdicts"][1]["kind"] == "nothing"


def test_light_in_the_flow_is_not_put_down_to_the_runner(save):
    vectors = race_vectors(LABELS, daylight=0.5)
    vectors[f"bg_flow_{WIDTH}"] *= 0
    results = study(save(vectors=vectors), "--configs", f"{WIDTH}-flow-sb")
    assert results["verdicts"][0]["kind"] == "scenery"


def test_a_protocol_that_is_unfair_to_the_control_never_says_runner(save):
    results = study(save(), "--configs", CONFIG, "--protocols", "paper", "by_point", "by_runner")
    assert [each["kind"] for each in results["verdicts"]] == ["unproven", "unproven", "runner"]


def test_a_race_is_not_tested_on_its_own_clips(save):
    with pytest.raises(CommandError, match="share 42 of their clips"):
        study(save(), "--other-race", *save("other"))


def test_other_files_add_a_race_and_a_backbone(save, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "_FIGURE_FORMATS", ["svg"])
    other = save("other", vectors=race_vectors(LABELS, fatigue=0.5, seed=1), recipe=recipe("i3d"))
    c3d = save("c3d", vectors={RGB: VECTORS[RGB]}, recipe=recipe("c3d"))[0]
    options = ["--other-race", *other, "--backbones", c3d, "--out", tmp_path / "out", "--published"]
    results = study(save(recipe=recipe("i3d")), "--configs", CONFIG, *options)
    assert results["verdicts"][1]["protocol"] == "other_race"
    assert results["verdicts"][1]["kind"] == "runner"
    table = {row["backbone"]: row for row in results["backbones"] if row["protocol"] == "by_runner"}
    assert table["c3d"]["config"] == f"{WIDTH}-rgb-sb"
    assert "github.com/kenshohara" in table["resnet3d-101"]["missing"]

    files = {path.name: path.read_text("utf-8") for path in (tmp_path / "out").iterdir()}
    first = next(csv.DictReader(io.StringIO(files["table1.csv"])))
    assert float(first["mae"]) == results["results"][0]["mae"]
    assert r"r3d50\_K\_200ep.pth" in files["tables-by_runner.tex"]
    assert "from other footage" in files["tables-by_runner.tex"]
    for name, text in files.items():
        assert name in ("study.json", "predictions.csv") or "Recipe i3d; seed 0; numpy" in text
        assert not re.search(r"\bnan\b", text, re.IGNORECASE)
        if name.endswith(".svg"):
            ElementTree.fromstring(text)


def test_figures_for_print_carry_the_versions_and_name_no_clip(save):
    labelled = save(rows=[*ROWS, ["Ana.mp4", "1", "P9", 30000]])
    files = exports.study_files(study(labelled, "--configs", CONFIG, "--regressors", "lr"))
    pdf = files["predicted-by_runner.pdf"]()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    assert f"numpy {np.__version__}".encode() in pdf
    with Image.open(io.BytesIO(files["growth-alone-by_runner.png"]())) as picture:
        assert picture.width == 1050
        assert f"splitsight {__version__}" in picture.info["Description"]
        assert "Ana" not in str(picture.info)


def test_each_clips_fold_and_prediction_give_the_stated_error(save):
    paths = save()
    settings = Settings([CONFIG], ["lr"], repeats=2)
    outcome = carry_out(plan_study(read_dataset(*paths), settings))
    rows = [row for row in outcome.predictions() if row.config == CONFIG]
    assert sorted(row.file for row in rows) == sorted(FILES * 2)
    assert len({(row.repeat, row.bib, row.fold) for row in rows}) == 2 * LABELS.runner_count
    assert {row.fold for row in rows} == set(range(1, 11))
    minutes = np.mean([abs(row.predicted_seconds - row.crt_seconds) for row in rows]) / 60
    assert minutes == pytest.approx(outcome.summary["results"][0]["mae_minutes"])


def timing_file(path, written):
    splits = defaultdict(list)
    for bib, seconds in zip(LABELS.runners, LABELS.crt_seconds, strict=True):
        splits[bib].append(seconds)
    lines = [";".join([bib, *map(written, sorted(own))]) for bib, own in splits.items()]
    path.write_text("\n".join(["Bib;P0;P1;P2", *lines]))
    return path


def test_a_timing_file_labels_the_clips_by_their_names(save, tmp_path):
    embeddings, labels = save()
    options = ["--configs", CONFIG, "--regressors", "lr", "--time-kind", "elapsed"]
    expected = study((embeddings, labels), *options)["results"]
    timing = timing_file(
        tmp_path / "t.csv", lambda s: f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}"
    )
    assert study((embeddings, timing), *options)["results"] == expected
    with pytest.raises(CommandError, match=r"points are P0, P1, P2; name each clip POINT/BIB"):
        study((save(files=[f"{file}#1" for file in FILES])[0], timing), *options)


def test_a_timing_files_question_names_an_option_that_answers_it(save, tmp_path):
    timing = timing_file(tmp_path / "t.csv", lambda s: f"{s // 3600:.0f}:{s // 60 % 60:02.0f}:00")
    first = timing.read_text().splitlines()[1]
    timing.write_text(f"{timing.read_text()}\n{first.replace(':00;', ':30;')}")
    options = ["--configs", CONFIG, "--regressors", "lr", "--time-kind", "elapsed"]
    with pytest.raises(CommandError, match=r"read as a timing file.*--repeated-bibs first"):
        study((save()[0], timing), *options)
    assert study((save()[0], timing), *options, "--repeated-bibs", "first")["clips"] == len(FILES)


def test_what_is_left_out_is_named(save):
    one_point = [row for row in ROWS if row[2] == "P9"]
    results = study(save(rows=[*one_point, ["lost.mp4", "1", "P9", 30000]]))
    assert "Labels without an embedding were left out: lost.mp4." in results["notes"]
    assert "Every clip is from one point" in results["notes"][-1]
    assert "nan" not in printed(save(rows=one_point)).lower()


def test_accents_match_however_they_are_stored_and_odd_units_are_noted(save):
    files = [file.replace("P", "n\u0303") for file in FILES]
    rows = [[file.replace("P", "ñ"), bib, point, s / 3600] for file, bib, point, s in ROWS]
    (note,) = study(save(rows=rows, files=files), "--configs", CONFIG)["notes"]
    assert "check that crt_seconds is in seconds" in note


def spoiled(value):
    array = VECTORS[RGB].copy()
    array[3, 5] = value
    return {RGB: array}


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"rows": ROWS[:11]}, [], "Too few clips for the folds: 11"),
        ({"rows": [[f, b[-1] > "4", p, s] for f, b, p, s in ROWS]}, [], "Too few runners"),
        ({"rows": [[*row[:3], 30000] for row in ROWS]}, [], "same race time"),
        (
            {"rows": [[f, b, "P", s] for f, b, _, s in ROWS]},
            ["--protocols", "by_point"],
            "one point",
        ),
        ({"rows": [["x.mp4", *ROWS[0][1:]]]}, [], "No label has an embedding"),
        ({"rows": [*ROWS, ROWS[0]]}, [], "row 44 is a second label"),
        ({"rows": [[*ROWS[0][:3], "nan"]]}, [], "row 2: crt_seconds is 'nan'"),
        ({"rows": [[*ROWS[0][:3], -5]]}, [], "seconds since the start"),
        ({"rows": [[ROWS[0][0], "", "P", 5]]}, [], "bib is empty"),
        ({"rows": [[f"{ROWS[0][1]}.mp4", *ROWS[0][1:]]]}, [], "add the folder"),
        (spoiled(np.nan), [], f"{RGB} has non-finite .* for {FILES[3]}"),
        (spoiled(np.inf), [], "non-finite"),
        ({RGB: VECTORS[RGB][:5]}, [], "42 files but 5 rows"),
        ({"recipe": ["a", "b"] * 21}, [], "mixes 2 recipes"),
        ({"files": np.array(FILES, object)}, [], "plain arrays"),
        ({"vectors": {"bg_rgb_24": VECTORS[RGB]}}, [], "a name like sb_rgb_1024"),
        ({}, ["--configs", "400-rgb-bb"], "lack the array bb_rgb_400"),
        ({}, ["--configs", "best"], "lack the array best"),
        ({}, ["--configs", "2-best"], "no config called 2-best"),
        ({}, ["--protocols", "other_race"], "needs a second race"),
        ({}, ["--repeats", "0"], "--repeats must be"),
    ],
)
def test_bad_input_is_named(save, changes, options, message):
    with pytest.raises(CommandError, match=message):
        study(save(**changes), *options)


def test_two_races_of_different_recipes_are_refused(save):
    with pytest.raises(CommandError, match="different recipes"):
        study(save(recipe=recipe("i3d")), "--other-race", *save("other", recipe=recipe("c3d")))
