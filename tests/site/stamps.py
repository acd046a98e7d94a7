"""Fails any test whose request changes a race's timing and leaves processes a stale copy of it."""

import re

from django.db import connection

_WRITE = r'(INSERT INTO|UPDATE|DELETE FROM) "{}"'
_SPLITS = re.compile(_WRITE.format("races_split"))
_LISTS = re.compile(_WRITE.format("races_(runner|recordingpoint|wave)") + '|UPDATE "races_race"')
_NOT_KEPT = re.compile(r'UPDATE \S+ SET "folder_names" = %s WHERE')
# A runner's columns that only the list of entrants holds, which a new `base` has read again.
_DETAILS = re.compile(
    r'UPDATE "races_runner" SET ("(name|folded_name|corrected_fields|last_point_at_drop_id'
    r"|sex|age|birth_year|category|club|country|emergency_phone"
    r'|status_stated_at|(stated_)?(status|drop_point_id|drop_seconds))" = (%s|NULL),? )+WHERE'
    # Each new stamp has the cut-offs read again.
    r'|UPDATE "races_recordingpoint" SET '
    r'("(cutoff_seconds|wall_cutoff|corrected_fields)" = (%s|NULL),? )+WHERE'
)
_NOTED = re.compile('UPDATE "races_timingstamp"')
_RENEWED = re.compile(r'INSERT INTO "races_timingstamp".* ON CONFLICT|DELETE FROM "races_race"')


def unstamped(statements):
    """The writes that no `note_changed_splits` or `renew_stamp` followed."""
    splits, lists = [], []
    for statement in statements:
        if _RENEWED.match(statement) or statement.startswith("ROLLBACK"):
            splits, lists = [], []
        elif _NOTED.match(statement):
            splits = []
            if '"base"' in statement:
                lists = [each for each in lists if not _DETAILS.match(each)]
        elif _SPLITS.match(statement):
            splits.append(statement)
        elif _LISTS.match(statement) and not _NOT_KEPT.match(statement):
            lists.append(statement)
    return splits + lists


def checking_stamps(send):
    def checked(client, **request):
        statements = []

        def note(execute, statement, *rest):
            statements.append(statement)
            return execute(statement, *rest)

        with connection.execute_wrapper(note):
            response = send(client, **request)
        assert not unstamped(statements), "timing was written, and its stamp was not changed"
        return response

    return checked
