"""Fails any test whose request writes outside an action, and so without its lock."""

import re

from django.db import connection

from webapp.actions.core import is_acting

_WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')
# Bookkeeping and accounts, on which nothing is derived.
_FREE = re.compile(
    r"django_session|axes_\w+|accounts_user|api_replay|storage_\w+|stations_contact|jobs_\w+"
    r"|footage_(spent)?upload"
)
# A team cannot be locked before it exists.
_NEW_TEAM = 'INSERT INTO "accounts_team"'


def guarding_writes(send):
    def guarded(client, **request):
        stray = []

        def note(execute, statement, *rest):
            write = _WRITE.match(statement)
            is_free = not write or _FREE.fullmatch(write[1]) or statement.startswith(_NEW_TEAM)
            if not is_free and not is_acting():
                stray.append(statement[:80])
            return execute(statement, *rest)

        with connection.execute_wrapper(note):
            response = send(client, **request)

        assert not stray, "a request wrote outside an action"
        return response

    return guarded
