import re
import subprocess
import sys
from urllib.request import urlopen

import pytest

from tests.live import servers
from tests.shared_data import ROOT


def manage(home, *arguments, **variables):
    command = [sys.executable, ROOT / "manage.py", *arguments]
    environment = servers.environment(home, **variables)
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_the_demo_goes_from_nothing_to_a_leaderboard_and_report(home, quickest_weights):
    result = manage(home, "demo", "--no-serve", "--runners=5", **quickest_weights)
    assert result.returncode == 0, result.stderr
    assert len(re.findall(r"\d+:\d\d:\d\d +\d+:\d\d:\d\d", result.stdout)) >= 15
    assert all(words in result.stdout for words in ("simulated", "Q4", "oint median"))


def test_the_secret_is_made_once_and_the_site_is_on_loopback_with_debug_off(home):
    with servers.site(home, from_nothing=True) as first:
        assert first.address.startswith("http://127.0.0.1:")
        assert urlopen(first.first_account_link).status == 200
        busy = manage(home, "serve", f"--port={first.address.rpartition(':')[2]}")
    assert (busy.returncode, busy.stderr.count("\n")) == (1, 1)
    assert "--port" in busy.stderr
    assert (home / "secret_key").stat().st_mode & 0o077 == 0
    with servers.site(home) as second:
        assert second.first_account_link.split("/")[3:] == first.first_account_link.split("/")[3:]
    assert "DEBUG = True" not in manage(home, "diffsettings", "--all").stdout


@pytest.mark.parametrize("name", ["SPLITSIGHT_MODELS", "SPLITSIGHT_WEIGHTS", "SPLITSIGHT_API_RATE"])
def test_a_wrong_setting_stops_start_up_with_its_name(home, name):
    result = manage(home, "check", **{name: "mistyped"})
    assert (result.returncode, result.stderr.split()[0], result.stderr.count("\n")) == (1, name, 1)
