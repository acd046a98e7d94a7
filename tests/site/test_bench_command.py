import io
import json
import sys
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from ml.errors import InputError


def failing(error):
    def run():
        raise error

    return SimpleNamespace(run=run)


MODULES = {
    "bare": failing(InputError("The weights are missing.")),
    "broken": failing(ZeroDivisionError()),
    "long": SimpleNamespace(CPU_MINUTES=20, run=lambda: {"seconds": 2}),
    "short": SimpleNamespace(run=lambda: {"seconds": 1}),
    "staged": SimpleNamespace(run=lambda: {"n": 3, "by": {"a": {"ms": 1}, "both": {"ms": 100}}}),
}


@pytest.fixture
def offer(monkeypatch):
    def offer(*names):
        monkeypatch.setattr("webapp.management.commands.bench._names", lambda: names)
        for name in names:
            monkeypatch.setitem(sys.modules, f"benchmarks.{name}", MODULES[name])

    return offer


def bench(*arguments):
    output, progress = io.StringIO(), io.StringIO()
    call_command("bench", *arguments, "--json", stdout=output, stderr=progress)
    return json.loads(output.getvalue()), progress.getvalue()


def test_a_long_benchmark_runs_only_by_name(offer):
    offer("long", "short")
    results, progress = bench()
    assert results["short"] == {"seconds": 1}
    assert "./run bench long" in results["long"]["skipped"]
    assert "Skipping long" in progress
    assert bench("long")[0] == {"long": {"seconds": 2}}


def test_stages_are_printed_as_a_table(offer):
    offer("staged")
    output = io.StringIO()
    call_command("bench", stdout=output, stderr=io.StringIO())
    expected = ["staged", "  n: 3", "  by", "           ms", "    a       1", "    both  100"]
    assert output.getvalue().splitlines() == expected


def test_one_that_cannot_run_says_why(offer):
    offer("bare", "short")
    assert bench()[0] == {"bare": {"skipped": "The weights are missing."}, "short": {"seconds": 1}}
    with pytest.raises(CommandError, match="The weights are missing"):
        bench("bare")


def test_a_crash_fails_the_command_but_loses_no_result(offer):
    offer("broken", "short")
    output = io.StringIO()
    with pytest.raises(CommandError, match="crashed: broken"):
        call_command("bench", "--json", stdout=output, stderr=io.StringIO())
    assert json.loads(output.getvalue())["short"] == {"seconds": 1}
