from dataclasses import replace
from importlib.resources import files
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ml import library
from ml.encoders import pipeline
from ml.errors import InputError
from tests.ml.library.conftest import brightness


@pytest.fixture
def embed(clips, networks, tmp_path):
    def embed(*encoders, **options):
        usual = {"contexts": [], "tracks": tmp_path, "networks": networks}
        return library.embed(clips, encoders=encoders, **usual, **options)

    return embed


def test_the_command_takes_a_python_file_and_an_onnx_file(settings, paper_models, clips, tmp_path):
    settings.WEIGHTS_SUPPLIED_DIR = paper_models
    (tmp_path / "mine.py").write_text("def length(shot):\n    return len(shot.frames)\n")
    # The smallest real network at hand: it says whether text is upside down.
    (network,) = (p for p in (files("rapidocr") / "models").iterdir() if "cls" in p.name)
    (tmp_path / "upright.onnx").write_bytes(network.read_bytes())
    options = ["--context", "--tracks", tmp_path, "--out", tmp_path / "out.npz", "--encoder"]
    mine = [f"{tmp_path}/mine.py:length", "--encoder", tmp_path / "upright.onnx"]
    call_command("embed", *clips, *options, *mine, stderr=StringIO())
    saved = library.Embeddings.load(tmp_path / "out.npz")
    assert saved.arrays["length"].tolist() == [[30], [35], [40]]
    assert saved.arrays["upright"].sum(1) == pytest.approx(1)
    assert saved.encoders["upright"]["kind"] == "onnx"
    with pytest.raises(CommandError, match="has no function called width"):
        call_command("embed", *clips, *options, f"{tmp_path}/mine.py:width")


def test_an_encoder_whose_output_changes_shape_is_refused_until_it_is_mended(embed, tmp_path):
    out = tmp_path / "out.npz"
    with pytest.raises(
        InputError, match=r"changes shape: boxes has the shape \(30, 4\) for .*0.mp4"
    ):
        embed(lambda shot: {"boxes": shot.pixel_boxes}, out=out)
    assert not out.exists()
    assert len(embed(lambda shot: {"boxes": shot.pixel_boxes[:30]}, out=out).files) == 3


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (lambda shot: {"x": [np.nan]}, "not finite"),
        (lambda shot: {"x": "fast"}, "not numbers"),
        (lambda shot: {"gait": [1]}, "uses the name gait itself"),
        (lambda shot: shot.frames[0], "pool it"),
        (lambda shot: 1 / 0, "raised ZeroDivisionError in test_own_encoders.py"),
    ],
)
def test_what_no_model_could_read_is_refused(embed, encoder, message):
    result = embed(encoder)
    assert not result.files
    assert all(message in reason for reason in result.failures.values())


def test_an_interrupted_run_goes_on_where_it_stopped(embed, tmp_path):
    out, seen, changes = tmp_path / "out.npz", [], {"stop at": 40, "scale": 1}

    def counted(shot):
        if len(shot.frames) == changes["stop at"]:
            raise KeyboardInterrupt
        seen.append(len(shot.frames))
        return {"brightness": brightness(shot)["brightness"] * changes["scale"]}

    def resumed(scale):
        changes.update({"stop at": 40, "scale": 1})
        with pytest.raises(KeyboardInterrupt):
            embed(counted, out=out)
        seen.clear()
        changes.update({"stop at": None, "scale": scale})
        return embed(counted, out=out).arrays["brightness"].ravel()

    assert resumed(1) == pytest.approx([250, 200, 150], abs=4)
    # The first clip is only there to show that the encoder still gives the same.
    assert seen == [30, 40]
    assert [path.name for path in tmp_path.glob("out*")] == ["out.npz"]
    assert resumed(2) == pytest.approx([500, 400, 300], abs=8)


@pytest.mark.parametrize("contexts", [["full"], []])
def test_an_encoder_sees_in_predict_what_it_saw_in_embed(clips, networks, monkeypatch, contexts):
    monkeypatch.setattr(pipeline, "_streams", lambda *_: {})
    given = {"encoders": brightness, "tracks": clips[0].parent, "networks": networks}
    made = library.embed(clips, contexts=contexts, **given)
    values = np.linspace(0.5, 1.5, 14)[:, None] * made.arrays["brightness"][0]
    rows = [library.Row(f"{n}.mp4", str(n), "A", 3600 * (n + 1)) for n in range(14)]
    race = replace(made, files=[row.file for row in rows], arrays={"brightness": values})
    model = library.Model.from_bytes(library.fit((race, rows)).to_bytes())
    assert library.predict(model, clips, **given) == library.predict(model, made)
    other = library.embed(clips[0], contexts=[] if contexts else ["full"], **given)
    other.save(path := clips[0].with_suffix(".npz"))
    with pytest.raises(InputError, match="once of the whole frame"):
        library.predict(model, path)
