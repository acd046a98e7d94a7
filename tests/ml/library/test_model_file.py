import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ml import library
from ml.encoders.recipe import BACKBONES, VERSION, Recipe
from ml.errors import InputError
from ml.files import npz_bytes
from ml.regression import model_file
from ml.study.labelling import labels_csv
from tests.ml.regression.races import steady_gait
from tests.ml.regression.scenes import made_up_scene

RECIPE = Recipe("i3d", "dis", "d" * 64, "a" * 64, None, BACKBONES["i3d"].pooling)


def race(weather, point=0, runners=23):
    """One camera, from nine in the morning to five in the afternoon."""
    seconds = np.random.default_rng(weather).uniform(10, 18, runners).round(2) * 3600
    rows = [library.Row(f"A/bib{n}.mp4", f"bib{n}", "A", s) for n, s in enumerate(seconds)]
    streams = np.random.default_rng(weather).normal(size=(2, runners, 4))
    arrays = {
        "scene": np.array([made_up_scene(point, s, weather) for s in seconds]),
        "gait": np.array([steady_gait(int(s))[:5] for s in seconds]),
        **dict(zip(["sb_rgb_4", "sb_flow_4"], streams, strict=True)),
    }
    return library.Embeddings([row.file for row in rows], arrays, RECIPE.described()), rows


def saved(folder, name, embeddings, rows):
    embeddings.save(folder / f"{name}.npz")
    (folder / f"{name}.csv").write_text(labels_csv(rows))
    return folder / f"{name}.npz", folder / f"{name}.csv"


def run(*arguments):
    call_command(*arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture(scope="module")
def model():
    return library.fit(race(0))


def test_a_model_of_two_years_estimates_a_third_and_marks_another_place(tmp_path):
    files, labels = zip(*(saved(tmp_path, year, *race(year)) for year in (0, 1)), strict=True)
    printed = run("train", *files, "--labels", *labels, "--out", tmp_path / "m")
    assert library.Model.load(tmp_path / "m").card.verdict in printed
    assert "46 clips of 46 runners" in printed and printed.count("Trained without") == 2

    def predicted(embeddings, rows):
        path = saved(tmp_path, "new", embeddings, rows)[0]
        return json.loads(run("predict", path, "--model", tmp_path / "m", "--json"))

    embeddings, rows = race(2)
    answers, actual = predicted(embeddings, rows), np.array([row.crt_seconds for row in rows])
    assert " ".join(answers[0]) == "file crt_seconds low_seconds high_seconds out_of_range"
    misses = np.abs([each["crt_seconds"] for each in answers] - actual)
    assert misses.mean() < np.abs(actual - np.median(actual)).mean() / 2
    assert sum(each["out_of_range"] for each in answers) < 8
    assert all(each["out_of_range"] for each in predicted(*race(2, point=5)))
    with pytest.raises(CommandError, match="one file for each of the 2"):
        run("train", *files, "--labels", labels[0], "--out", tmp_path / "m")
    with pytest.raises(CommandError, match="share 23 of their clips"):
        run("train", files[0], files[0], "--labels", labels[0], labels[0], "--out", tmp_path / "m")


def test_the_file_holds_no_clip_and_no_name(model):
    arrays = dict(np.load(io.BytesIO(model.to_bytes()), allow_pickle=False))
    assert not any(23 in array.shape for array in arrays.values())
    assert "bib" not in "".join(str(a) for a in arrays.values() if a.dtype.kind == "U")
    embeddings = race(1)[0]
    again = library.Model.from_bytes(model.to_bytes())
    assert library.predict(again, embeddings) == library.predict(model, embeddings)


def resaved(content, **changes):
    arrays = dict(np.load(io.BytesIO(content))) | changes
    return npz_bytes({name: array for name, array in arrays.items() if array is not None})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda c: b"", "damaged: it is empty"),
        (lambda c: c[: len(c) // 2], "damaged: it is cut short"),
        (lambda c: c[:9000] + bytes([c[9000] ^ 1]) + c[9001:], "damaged"),
        (lambda c: resaved(c, **{"estimate.margin_spreads": np.array(0.1)}), "not the ones"),
        (lambda c: resaved(c, header=None), "damaged"),
        (lambda c: resaved(c, splitsight_model=np.array(2)), "newer version"),
        (lambda c: npz_bytes({"files": np.array(["a.mp4"])}), "not a model file"),
        (lambda c: b"<html>Sign in</html>", "not a model file"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(model, spoil, cause):
    with pytest.raises(InputError, match=cause):
        library.Model.from_bytes(spoil(model.to_bytes()))


def test_a_file_that_unpacks_to_too_much_is_refused(model, monkeypatch):
    np.savez_compressed(file := io.BytesIO(), header=np.zeros(10**6))
    monkeypatch.setattr(model_file, "MOST_BYTES", 10**6)
    with pytest.raises(InputError, match="too large"):
        library.Model.from_bytes(file.getvalue())


def test_another_recipe_is_refused(model, networks):
    other = replace(race(1)[0], recipe=replace(RECIPE, flow="tvl1").described())
    with pytest.raises(InputError, match="from another recipe"):
        library.predict(model, other)
    with pytest.raises(InputError, match="different recipes"):
        library.fit(race(0), (other, race(1)[1]))
    for recipe, options, cause in [
        (
            RECIPE.described(),
            {"weights": "hub"},
            "another recipe, with --weights paper and not hub",
        ),
        (RECIPE.described(), {}, "another recipe, whose yolox_nano.onnx has the SHA-256 ddd"),
        (replace(RECIPE, framing="a circle").described(), {}, "another recipe, which"),
        (None, {}, "another recipe, which"),
        (replace(RECIPE, version=VERSION + 1).described(), {}, "newer version"),
    ]:
        with pytest.raises(InputError, match=cause):
            theirs = replace(model, recipe=recipe)
            library.predict(theirs, "a.mp4", networks=replace(networks, **options))


def test_a_studys_default_row_is_the_sites_estimate():
    embeddings, rows = race(0, runners=14)
    results = library.study(embeddings, rows, regressors=["default", "lr"], repeats=1)
    default, *papers = results.summary["results"]
    assert (default["config"], default["regressor"]) == ("scene+gait", "default")
    assert {row["regressor"] for row in papers} == {"lr"} and papers[-1]["config"] == "8-concat-sb"
    assert default["mae_minutes"] == pytest.approx(library.fit((embeddings, rows)).card.mae_minutes)
    assert "is the estimate that the site uses" in results.text()


def test_own_arrays_work_alone_and_with_ours(tmp_path):
    embeddings, rows = race(0, runners=14)
    clock = np.array([[row.crt_seconds, 1] for row in rows])
    own = tmp_path / "own.npz"
    np.savez(own, files=[f"clips/{file}" for file in embeddings.files[::-1]], clock=clock[::-1])
    ours, labels = saved(tmp_path, "race", embeddings, rows)
    options = ["--labels", labels, "--regressors", "default", "--repeats", "1", "--json"]
    results = json.loads(run("study", ours, "--arrays", own, *options))["results"]
    minutes = {row["config"]: row["mae_minutes"] for row in results}
    assert list(minutes) == ["scene+gait", "scene+gait+clock", "clock"]
    assert max(minutes["clock"], minutes["scene+gait+clock"]) < 3 < minutes["scene+gait"]
    run("train", own, "--labels", labels, "--out", tmp_path / "m")
    assert library.Model.load(tmp_path / "m").estimator.reads == {"clock": 2}
    with pytest.raises(CommandError, match="reads your own clock; give the encoder"):
        run("predict", "a.mp4", "--model", tmp_path / "m")


@pytest.mark.parametrize("lone_points", [1, 4])
def test_a_point_with_one_clip_gives_neither_its_picture_nor_its_time_away(lone_points):
    embeddings, rows = race(0, runners=14)
    lone = [race(5 + point, point, runners=1) for point in range(1, lone_points + 1)]
    rows += [replace(row, file=f"{n}.mp4", point=str(n)) for n, (_, (row,)) in enumerate(lone)]
    scenes = np.vstack([embeddings.arrays["scene"], *(each.arrays["scene"] for each, _ in lone)])
    model = library.fit((library.Embeddings([row.file for row in rows], {"scene": scenes}), rows))
    for name, array in model.estimator.to_arrays().items():
        if name.endswith("template"):
            assert np.corrcoef(array.ravel(), scenes[14:, : array.size])[0, 1:].max() < 0.9
        elif name.endswith("seconds_bounds"):
            assert np.ptp(array) > 0


def test_train_keeps_the_start_and_replaces_a_model_but_no_embeddings(tmp_path):
    files, labels = saved(tmp_path, "a", *race(0, runners=12))
    other = saved(tmp_path, "b", *race(1, runners=1))[0]
    with pytest.raises(CommandError, match="would replace"):
        run("train", "--out", other, files, "--labels", labels)
    library.fit(race(0, runners=12), config="gait").save(out := tmp_path / "model.npz")
    start = ["--start", "2024-06-29T03:00Z", "--time-zone", "Europe/Paris"]
    run("train", "--out", out, files, "--labels", labels, *start)
    assert library.Model.load(out).card.start_seconds == [5 * 3600]
    assert len(library.predict(out, other).rows) == 1
    assert re.match(r"A/bib0.mp4: \d+:\d\d:\d\d \(80%", run("predict", other, "--model", out))
    with pytest.raises(InputError, match="videos or one npz file"):
        library.predict(out, [files, other])


@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_own_arrays_of_any_shape_need_no_file_of_embed(tmp_path, shape):
    embeddings, rows = race(0, runners=12)
    own = np.array([np.full(shape, row.crt_seconds) for row in rows])
    np.savez(path := tmp_path / "own.npz", files=embeddings.files, x3d=own)
    alone, named = (
        library.fit((path, rows)),
        library.fit((embeddings.joined(path), rows), config="x3d"),
    )
    assert library.predict(alone, path) == library.predict(named, path)
