"""schemathesis against a server of the test's own. It has no workers, so no webhook is called."""

import os
import subprocess
import sys
from pathlib import Path

from tests.site.api.steps import at, program
from tests.site.conftest import bare_race, own_folders, race, team  # noqa: F401
from tests.site.support import TUS
from tests.site.test_access import things  # noqa: F401
from webapp.analysis.models import Analysis
from webapp.api.documentation import SCHEMA_PATH

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# SPLITSIGHT_FUZZ=1 makes it a run of minutes.
PHASES, EXAMPLES = ("coverage,fuzzing", 25) if os.environ.get("SPLITSIGHT_FUZZ") else ("fuzzing", 3)
# These take away what the other calls are aimed at, so they go last.
DESTRUCTIVE = "(destroy|erase|scan|move|revoke_all)$"


# A tus chunk is plain bytes.
HOOKS = """import schemathesis
schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")
"""


def test_no_request_gets_a_500_or_an_answer_outside_the_schema(live_server, settings, request):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    own_race, values, folder = map(request.getfixturevalue, ("race", "things", "tmp_path"))
    Analysis.objects.update(model=values["model_id"])
    api = program(own_race.event.team)
    upload = api.post(at(own_race, "uploads/"), headers={**TUS, "Upload-Length": "100"})
    values["upload_id"] = upload["Location"].split("/")[-2]
    # Random ids would only ever find a 404.
    ids = [f'"path.{name}" = {value!r}' for name, value in values.items()]
    (folder / "hooks.py").write_text(HOOKS)
    (folder / "schemathesis.toml").write_text("\n".join(['hooks = "hooks"', "[parameters]", *ids]))
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", SCHEMA_PATH),
        *(f"--url={live_server.url}", f"--header=Authorization: Bearer {api.secret}"),
        *(f"--checks={CHECKS}", f"--phases={PHASES}", f"--max-examples={EXAMPLES}", "--seed=1"),
        *("--generation-database=none", "--no-shrink", "--suppress-health-check=all"),
    ]
    for which in ("--exclude-operation-id-regex", "--include-operation-id-regex"):
        run = subprocess.run(
            [*command, which, DESTRUCTIVE],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=900,
        )
        print(run.stdout)
        assert run.returncode == 0, run.stderr
