"""A new model, field or kind of job fails here until webapp/archive/tables.py has decided on it."""

import re

from django.apps import apps

from tests.shared_data import ROOT
from webapp.archive.tables import JOB_ARGUMENTS, JOBS_LEFT_OUT, LEFT_OUT, TABLES
from webapp.jobs.kinds import KINDS

CARRIED = {str(field) for table in TABLES for field in table.fields.values()}
NAMED = {name for names in LEFT_OUT.values() for name in names.split()}
FIELDS = {
    str(field): {model._meta.app_label, model._meta.label, str(field)}
    for model in apps.get_models()
    for field in (*model._meta.fields, *model._meta.many_to_many)
    if field is not model._meta.auto_field
}


def test_every_field_is_either_carried_or_named_as_left_out():
    left_out = {field for field, names in FIELDS.items() if names & NAMED}
    assert FIELDS.keys() - CARRIED == left_out


def test_nothing_is_named_that_does_not_exist():
    assert NAMED - set().union(*FIELDS.values()) == set()


def test_every_kind_of_job_is_either_carried_or_named_as_left_out():
    assert sorted([*JOB_ARGUMENTS, *JOBS_LEFT_OUT]) == sorted(KINDS)


def test_the_manual_lists_every_table():
    listed = re.search(
        r"The tables are (.*?)\.\s", (ROOT / "docs/reference/backups.md").read_text(), re.S
    )
    assert re.findall(r"`(\w+)`", listed[1]) == [table.name for table in TABLES]
