import subprocess
import sys

from django.core.management import call_command

from tests.live.servers import environment
from tests.shared_data import ROOT
from webapp.jobs.kinds import KINDS
from workers.tasks import TASKS


def test_the_web_process_never_imports_torch(tmp_path):
    script = (
        "import sys, webapp.wsgi, webapp.urls, workers.management.commands.serve;"
        "print('torch' in sys.modules, 'webapp.pages.footage.clip' in sys.modules)"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=ROOT, env=environment(tmp_path)).split() == [
        b"False",
        b"True",
    ]


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_every_kind_of_job_has_a_task():
    assert set(KINDS) == set(TASKS)


def test_onnx_runtimes_telemetry_is_off_before_it_loads():
    script = "import os, ml; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env={}) == b"1\n"
