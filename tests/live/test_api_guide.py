"""The examples in docs/reference/api.md, run as they are printed."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import requests

from ml import simulator
from ml.regression.evaluation import LEAST_CLIPS
from tests.live import servers
from tests.shared_data import ROOT
from tests.site.api.receiver import receiving

SHELLS = {"sh": "sh", "python": sys.executable}
NEW_TEAM = """
from webapp.accounts.models import Role, Team
from webapp.actions.keys import create_key
team = Team.objects.create(name="Example")
print(*(create_key(team, "Example", role)[1] for role in (Role.OWNER, Role.EDITOR)))
"""


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "example").mkdir()
    plan = simulator.plan_race(11, runners=7, points=2, clip_seconds=1.08)
    (folder / "times.csv").write_text(simulator.timing_csv(plan))
    for passage in plan.passages[:LEAST_CLIPS]:
        simulator.write_clip(plan, passage, folder / "clips" / passage.point / f"{passage.bib}.mp4")
    simulator.write_clip(plan, plan.passages[LEAST_CLIPS], folder / "new.mp4")
    return folder


def follow_example(language, *, folder, home, site):
    script = re.search(
        rf"```{language}\n(.*?)```", (ROOT / "docs/reference/api.md").read_text(), re.S
    )[1]
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", NEW_TEAM]
    keys = subprocess.check_output(command, env=servers.environment(home), text=True)
    owners_key, editors_key = keys.split()
    with receiving() as receiver:
        requests.post(
            f"{site.address}/api/v1/webhooks/",
            json={"url": receiver.url, "topics": ["prediction.created"]},
            headers={"Authorization": f"Bearer {owners_key}"},
        ).raise_for_status()
        printed = subprocess.check_output(
            [SHELLS[language], "-c", script],
            cwd=folder,
            env=servers.environment(home, SPLITSIGHT_URL=site.address, SPLITSIGHT_KEY=editors_key),
            timeout=600,
        )
        prediction = json.loads(printed)
        assert prediction["low_seconds"] < prediction["crt_seconds"] < prediction["high_seconds"]
        assert not prediction["is_out_of_fold"]
        servers.eventually(
            lambda: any(
                prediction["clip"] in d["clips"] for d in receiver.data("prediction.created")
            )
        )


def test_each_example_goes_from_an_empty_team_to_a_prediction(folder, home, quickest_weights):
    """Side by side on one server, which loads its networks once and is never left idle."""
    servers.program("curl"), servers.program("jq")
    with (
        servers.site(home, SPLITSIGHT_WEBHOOK_NETWORKS="127.0.0.1", **quickest_weights) as site,
        ThreadPoolExecutor() as pool,
    ):
        list(pool.map(partial(follow_example, folder=folder, home=home, site=site), SHELLS))
