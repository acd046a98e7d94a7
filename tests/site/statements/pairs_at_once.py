"""Every pair of conflicting writes, at once on Postgres: both are kept, or one is refused.

`tests/live/test_statements_on_postgres.py` runs this. The overlap is not left to chance: the first
request stops once it has its first lock, the second runs until it waits or has a lock of its own,
and then both go on. So the second has always read its rows before the first has written.

PAIRS_IN_BOTH_ORDERS=1 doubles the pairs, and PAIRS_WITH="erase,import" keeps to some requests.
"""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.core.cache import cache
from django.db import OperationalError, connection
from django.test import Client

from tests.site.api.steps import program
from tests.site.statements import erased
from tests.site.statements.conflicts import (
    LENDING,
    MATCHING,
    OVERTAKING,
    ask_for_matching,
    conflicting,
    table,
)
from tests.site.statements.filmed import work
from tests.site.statements.said import Said
from tests.site.statements.state import assert_equals_a_rebuild, every_row
from webapp.races.models import Runner

_PATIENCE_SECONDS = 60


class Sender:
    """A browser and a program on a thread, and so with a database connection, of their own."""

    def __init__(self, team, user):
        self.thread, self.browser, self.program = ThreadPoolExecutor(1), Client(), program(team)
        self.browser.force_login(user)
        self.browser.raise_request_exception = self.program.raise_request_exception = False

    def start(self, request, go_on):
        """Returns once it has a lock, waits for one, or has ended."""
        has_lock, self.database_errors = Event(), []

        def pausing(execute, statement, *rest):
            try:
                result = execute(statement, *rest)
            except OperationalError as error:
                # A worker would put its job back, and so hide a deadlock.
                self.database_errors.append(str(error))
                raise
            if statement.endswith(("FOR UPDATE", "FOR NO KEY UPDATE")):
                has_lock.set()
                assert go_on.wait(_PATIENCE_SECONDS)
            return result

        def send():
            with connection.execute_wrapper(pausing):
                return request.send(self.browser, self.program)

        answer, deadline = self.thread.submit(send), time.monotonic() + _PATIENCE_SECONDS
        while not (has_lock.wait(0.01) or answer.done() or _is_anyone_waiting()):
            assert time.monotonic() < deadline
        return answer

    def close(self):
        self.thread.submit(lambda: connection.close()).result()
        self.thread.shutdown()


def _is_anyone_waiting():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()


@pytest.fixture
def senders(transactional_db, team, owner):
    both = [Sender(team, owner.user), Sender(team, owner.user)]
    yield both
    for each in both:
        each.close()


def _saved(folder):
    """Returns a function that brings back every row and file as it is now, with the same ids."""
    tables, copy = list(every_row()), shutil.copytree(folder, folder.with_name("saved"))
    with connection.cursor() as cursor:
        for name in tables:
            cursor.execute(f'CREATE TEMPORARY TABLE "saved_{name}" AS TABLE "{name}"')
    steps = ["BEGIN", "SET LOCAL session_replication_role = replica"]
    steps += [f'DELETE FROM "{n}"; INSERT INTO "{n}" TABLE "saved_{n}"' for n in tables]

    def bring_back():
        with connection.cursor() as cursor:
            cursor.execute("; ".join([*steps, "COMMIT"]))
        shutil.copytree(copy, folder, dirs_exist_ok=True)
        cache.clear()

    return bring_back


def _check_pair(requests, names, senders):
    first, second = (requests[name] for name in names)
    said, go_on = Said(), Event()
    erased_id = Runner.objects.get(bib="101").pk
    if MATCHING in names:
        ask_for_matching()
    try:
        answers = [s.start(r, go_on) for s, r in zip(senders, (first, second), strict=True)]
    finally:
        go_on.set()
    errors = [answer.exception(_PATIENCE_SECONDS) for answer in answers]
    errors += [error for sender in senders for error in sender.database_errors]
    assert not any(errors), errors
    is_first_accepted, is_second_accepted = (answer.result() for answer in answers)
    if not is_first_accepted:
        assert names[0] == LENDING and not first.is_kept(), "the first was refused"
    if first.rows is not second.rows and not first.removes:
        assert is_second_accepted or not second.is_kept(), "the second was refused, and yet kept"
    if is_second_accepted and not second.is_kept():
        assert names[1] in OVERTAKING and first.replaces(names[1], second), "the second is lost"
    if not first.is_kept():
        assert is_second_accepted and second.replaces(names[0], first), "the first is lost"
    if MATCHING in names:
        work()
        assert_equals_a_rebuild(with_footage=True)
    if "erase" in (names if is_second_accepted else names[:1]):
        said.erased_ids, said.erased_names = {erased_id}, {*said.names[erased_id], "Zaza", "Zuzu"}
        erased.assert_in_no_row(said, every_row())
    return is_second_accepted


def test_every_pair(senders, races, owner, settings, caplog):
    assert connection.vendor == "postgresql"
    requests = table(races, owner, senders[0].program)
    bring_back, faults, kept_count = _saved(settings.MEDIA_ROOT), [], 0
    pairs = list(conflicting(requests, in_both_orders="PAIRS_IN_BOTH_ORDERS" in os.environ))
    if only := os.environ.get("PAIRS_WITH"):
        pairs = [pair for pair in pairs if set(only.split(",")) & set(pair)]
    for names in pairs:
        caplog.clear()
        try:
            kept_count += _check_pair(requests, names, senders)
        except AssertionError as error:
            causes = [repr(each.exc_info[1]) for each in caplog.records if each.exc_info]
            faults.append(f"{' and then '.join(names)}: {str(error).splitlines()[0]} {causes}")
            print(faults[-1], flush=True)
        bring_back()
    print(f"{len(requests)} writes, {len(pairs)} pairs; both were accepted in {kept_count}")
    assert not faults
