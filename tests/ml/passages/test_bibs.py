import json
import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from ml import simulator
from ml.bibs.reading import combined, confident_bib, read_views
from ml.bibs.views import View
from tests.live import servers
from tests.shared_data import ROOT, shared

RACE = simulator.plan_race(5, runners=2, points=1, daylight=False)
SCENE = simulator.stage_together(RACE, RACE.passages)
NOBODY = np.empty((0, 4))


def run(models, *arguments):
    """The command in a process of its own, which also says whether it imported torch."""
    script = (
        "import atexit, runpy, sys; sys.argv = sys.argv[1:];"
        "atexit.register(lambda: 'torch' in sys.modules and print('torch', file=sys.stderr));"
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    command = [sys.executable, "-c", script, ROOT / "manage.py", *arguments]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=environment(models)
    )
    assert "torch" not in done.stderr
    assert "Traceback" not in done.stderr
    return done


def environment(models):
    return servers.environment(os.environ["SPLITSIGHT_HOME"], SPLITSIGHT_MODELS=models)


@pytest.mark.parametrize(
    ("votes", "bib"),
    [
        ({"938": 3}, "938"),
        ({"38": 2, "938": 1}, "938"),
        ({"938": 3, "1938": 0.4}, "938"),
        ({"938": 1, "417": 1}, None),
        ({"938": 0.3}, None),
    ],
)
def test_readings_from_several_frames_are_combined(votes, bib):
    assert confident_bib(combined(votes)) == bib


def test_a_bib_on_someone_in_front_is_not_taken():
    scene = replace(SCENE, runners=SCENE.runners[:1])
    rgb = list(simulator.film(scene))[62]
    box = simulator.true_boxes(scene, scene.runners[0])[62] / np.tile(rgb.shape[1::-1], 2)
    assert read_views([(View(0, box, NOBODY, NOBODY), rgb)]).bib == scene.runners[0].bib
    assert read_views([(View(0, box, box[None], NOBODY), rgb)]).bib is None


@pytest.mark.parametrize(("paper", "ink"), [(240, 20), (30, 230)])
def test_two_digits_are_a_bib_only_with_blank_paper_on_both_sides(paper, ink):
    rgb = np.full((400, 300, 3), (40, 90, 160), np.uint8)
    rgb[130:200, 95:205] = paper
    cv2.putText(rgb, "47", (122, 180), cv2.FONT_HERSHEY_DUPLEX, 1.5, (ink,) * 3, 3)
    views = [(View(0, np.array([0.25, 0.05, 0.75, 0.95]), NOBODY, NOBODY), rgb)] * 3
    assert read_views(views).bib == "47"
    written = np.flatnonzero((rgb[130:200, 95:205, 0] == ink).any(0))
    rgb[100:260, 96 + written[-1] : 220] = (190, 125, 95)
    behind_an_arm = read_views(views)
    assert (behind_an_arm.bib, [*behind_an_arm.confidences]) == (None, ["47"])


def test_read_bibs_reads_people_and_not_clocks_and_goes_on_past_a_bad_file(paper_models, tmp_path):
    photos = [shared(f"bibs/photos/{name}.jpg") for name in ("rbnr_set1_56", "rbnr_set2_50")]
    # As a phone stores it: on its side, with a tag that says so.
    turned, exif = tmp_path / "turned.jpg", Image.Exif()
    exif[0x0112] = 6
    Image.open(photos[1]).rotate(90, expand=True).save(turned, exif=exif, quality=95)
    (tmp_path / "notes.jpg").write_text("no photo")
    done = run(paper_models, "read_bibs", photos[0], turned, tmp_path / "notes.jpg", "--json")
    assert json.loads(done.stdout) == {str(photos[0]): ["2692"], str(turned): ["0891"]}
    assert done.returncode
    assert "notes.jpg is not a photo" in done.stderr


def test_passages_prints_everyone_who_goes_by_with_their_bib(paper_models, tmp_path):
    simulator.write_scene(SCENE, tmp_path / "two.mp4")
    rows = json.loads(run(paper_models, "passages", tmp_path / "two.mp4", "--json").stdout)
    assert sorted(row["bib"] for row in rows) == [runner.bib for runner in RACE.runners]
    assert all(list(row) == ["seconds", "start", "end", "bib"] for row in rows)
    assert all(0 <= row["start"] <= row["seconds"] <= row["end"] <= 3 for row in rows)
