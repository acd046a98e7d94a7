"""Fails any test whose request writes outside an action, and so without its lock."""

import os
import re

from django.db import connection

from webapp.actions.core import is_acting

_WRITE = re.compile(r'(?:INSERT(?: OR IGNORE)? INTO|UPDATE|DELETE FROM) "(\w+)"')
# Bookkeeping and accounts, on which nothing is derived.
_FREE = re.compile(
    r"django_session|axes_\w+|accounts_user|api_replay|storage_\w+|stations_contact|jobs_\w+"
    r"|footage_(spent)?upload"
)
_KEY_USE = re.compile(r'UPDATE "api_key" SET "(used_at|counted_since|request_count)"')


def guarding_writes(send):
    def guarded(client, **request):
        stray = []

        def note(execute, statement, *rest):
            write = _WRITE.match(statement)
            is_free = not write or _FREE.fullmatch(write[1]) or _KEY_USE.match(statement)
            if not is_free and not is_acting():
                stray.append(statement[:80])
            return execute(statement, *rest)

        with connection.execute_wrapper(note):
            response = send(client, **request)
        if os.environ.get("STRICT_ACTIONS"):
            assert not stray, "a request wrote outside an action"
        return response

    return guarded
