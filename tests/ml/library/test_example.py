import re
import shutil
from pathlib import Path

import numpy as np

from ml import library, simulator
from ml.encoders import pipeline
from ml.study.labelling import labels_csv

PAGE = Path(__file__).parents[3] / "docs/reference/library.md"


def test_the_documented_example_runs(paper_models, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SPLITSIGHT_HOME", str(tmp_path))
    monkeypatch.setenv("SPLITSIGHT_MODELS", str(paper_models))
    # I3D would take a minute for these clips, and has its own tests.
    monkeypatch.setattr(pipeline, "_streams", lambda *_: {})
    race, rows = simulator.plan_race(5, clip_seconds=1.2), []
    for passage in [each for each in race.passages if each.point == race.points[-1].name][:13]:
        path = Path("clips", passage.point, f"{passage.bib}.mp4")
        path.parent.mkdir(parents=True, exist_ok=True)
        simulator.write_clip(race, passage, path)
        rows.append(library.Row(str(path), passage.bib, passage.point, passage.crt_seconds))
    shutil.copy(min(row.file for row in rows), "new.mp4")
    Path("labels.csv").write_text(labels_csv(rows))

    names = {}
    exec(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[0], names)
    assert names["frames"].shape[1:] == (224, 224, 3)
    # `predict` takes a shorter way than `embed`, and must come to the same.
    expected = library.predict("race.model", names["embeddings"]).rows[0]
    assert np.allclose(names["prediction"][1:], expected[1:])
    assert "scene+gait+height_px" in capsys.readouterr().out
