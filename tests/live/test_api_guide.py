"""The examples in docs/api.md, run as they are printed."""

import json
import re
import subprocess
import sys

import pytest
import requests

from ml import simulator
from tests.live import servers
from tests.shared_data import ROOT
from tests.site.api.receiver import receiving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    plan = simulator.plan_race(11, runners=7, points=2, clip_seconds=1.4)
    (folder / "times.csv").write_text(simulator.timing_csv(plan))
    for passage in plan.passages[:12]:
        simulator.write_clip(plan, passage, folder / "clips" / passage.point / f"{passage.bib}.mp4")
    simulator.write_clip(plan, plan.passages[12], folder / "new.mp4")
    return folder


def new_key(home, role):
    command = [sys.executable, ROOT / "manage.py", "create_key", "Example", f"--role={role}"]
    return subprocess.check_output(command, env=servers.environment(home), text=True).strip()


@pytest.mark.parametrize("language", ["sh", "python"])
def test_an_example_goes_from_an_empty_team_to_a_prediction(language, folder, home):
    script = re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)[1]
    if language == "sh":
        servers.program("curl"), servers.program("jq")
    with (
        receiving() as receiver,
        servers.site(home, SPLITSIGHT_WEBHOOK_NETWORKS="127.0.0.1") as site,
    ):
        requests.post(
            f"{site.address}/api/v1/webhooks/",
            json={"url": receiver.url, "topics": ["prediction.created"]},
            headers={"Authorization": f"Bearer {new_key(home, 'owner')}"},
        ).raise_for_status()
        variables = {"SPLITSIGHT_URL": site.address, "SPLITSIGHT_KEY": new_key(home, "editor")}
        printed = subprocess.check_output(
            ["sh" if language == "sh" else sys.executable, "-c", script],
            cwd=folder,
            env=servers.environment(home, **variables),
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
