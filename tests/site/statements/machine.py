"""The state machine: each rule sends one write, and the invariants are checked after it."""

import shutil
from collections import Counter
from contextlib import ExitStack, suppress

from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import TestCase, override_settings
from hypothesis import HealthCheck, Phase, currently_in_test_context, note, seed
from hypothesis import settings as search_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ml.errors import InputError
from tests.site.statements import (  # noqa: F401
    erased,
    footage_writes,
    station_writes,
    timing_writes,
)
from tests.site.statements.choosing import WRITES, Chooser, NothingToDo
from tests.site.statements.filmed import work
from tests.site.statements.said import GONE, Said
from tests.site.statements.state import assert_equals_a_rebuild, assert_same, every_row, shown

# A repeat may ask for a job again, or renew a stamp.
_BOOKKEEPING = (
    "jobs_",
    "storage_",
    "races_timingstamp",
    "analysis_resultsstamp",
    "stations_contact",
)
# How a write is sent: and then the jobs run; before they have; twice; then undone; or from a page
# that stays open while other writes are made.
MANNERS = ("plainly", "hurriedly", "hurriedly", "twice", "undone", "undone", "later")


def _log(line):
    """Hypothesis prints these beside the steps of a sequence that fails."""
    if currently_in_test_context():
        note(f"  # {line}")


class Statements(RuleBasedStateMachine):
    """It works in a transaction that is rolled back, and on a copy of the files."""

    def __init__(self, browser, api, counts):
        super().__init__()
        self.browser, self.api, self.counts = browser, api, counts
        self.cleanup, self.said, self.open_pages = ExitStack(), Said(), []
        self.rows, self.has_worked = every_row(), True
        self.is_checked, self.erased_ids_on_pages = True, set()
        files = shutil.copytree(settings.MEDIA_ROOT, settings.MEDIA_ROOT.with_name("copy"))
        self.cleanup.callback(shutil.rmtree, files)
        self.cleanup.enter_context(override_settings(MEDIA_ROOT=files))
        self.cleanup.enter_context(transaction.atomic())
        self.cleanup.callback(transaction.set_rollback, True)
        cache.clear()
        counts["examples"] += 1

    def teardown(self):
        self.cleanup.close()

    def step(self, name, chance):
        choose = Chooser(f"{name} {chance}", self.said)
        manner = choose.choice(self.manners)
        if manner == "undone":
            self.work()
        with suppress(NothingToDo):
            write = WRITES[name](choose)
            _log(f"{manner}: {write.words}")
            self.counts["steps"] += 1
            getattr(self, f"send_{manner}")(write)
            if len(self.open_pages) > 2 or (self.open_pages and choose.random() < 0.2):
                self.send_from_an_open_page()

    def send_plainly(self, write):
        self.send(write)
        self.work()

    def send_hurriedly(self, write):
        self.send(write)

    def send_later(self, write):
        self.open_pages.append(write)

    def send_from_an_open_page(self):
        write = self.open_pages.pop(0)
        _log(f"from its open page: {write.words}")
        self.counts["stale"] += 1
        self.send(write)

    def send_twice(self, write):
        self.send(write)
        if write.is_repeatable:
            before = {t: rows for t, rows in self.rows.items() if not t.startswith(_BOOKKEEPING)}
            self.send(write)
            assert_same(before, self.rows, "a repeat changed something")
            self.counts["repeats"] += 1

    def send_undone(self, write):
        before = shown()
        is_accepted, result = self.send(write)
        self.work()
        if is_accepted and shown() != before and (undo := write.undo(result)):
            _log(f"undo: {undo.words}")
            assert self.send(undo)[0], "undo was refused"
            self.work()
            assert_same(before, shown(), "undo did not restore the state before")
            self.counts["undos"] += 1

    def send(self, write):
        """Returns whether it was accepted, and its result."""
        said = self.said
        before = {each: each.read() for each in write.says}
        ended = [each for each in said.facts if write.ends(each)]
        noted = write.noting() if write.noting else lambda result: None
        try:
            with TestCase.captureOnCommitCallbacks(execute=True):
                result = write.send()
        except InputError as error:
            _log(f"refused: {error}")
            assert_same(self.rows, every_row(), "a refused write changed something")
            self.counts["refused"] += 1
            return False, None
        connection.check_constraints()
        for each, seen in write.seen.items():
            is_stale = before[each] not in (seen, write.says[each], GONE)
            assert not is_stale, f"a stale write replaced {each}: {before[each]}"
        for each in ended:
            if each.read() != said.facts[each]:
                del said.facts[each]
        # Sending the value that is shown already says nothing new.
        news = {each: new for each, new in write.says.items() if before[each] not in (new, GONE)}
        said.facts |= news
        said.placed_by_folder -= set(news)
        said.check_facts()
        noted(result)
        said.note_names()
        rows, self.rows = self.rows, every_row()
        assert not news or rows["audit_change"] != self.rows["audit_change"], "no audit entry"
        if rows != self.rows:
            self.has_worked = self.is_checked = False
        return True, result

    def work(self):
        if not self.has_worked:
            work()
            self.rows, self.has_worked, self.is_checked = every_row(), True, False

    @precondition(lambda self: not self.is_checked)
    @invariant()
    def everything_holds(self):
        if self.has_worked:
            self.said.check_facts()
            self.said.check_verdicts()
        if self.said.erased_ids or self.said.erased_people:
            erased.assert_in_no_row(self.said, self.rows)
            erased.assert_in_no_file(self.said)
        if self.browser and self.said.erased_ids != self.erased_ids_on_pages:
            erased.assert_on_no_page(self.said, self.browser, self.api)
            self.erased_ids_on_pages, self.rows = set(self.said.erased_ids), every_row()
        assert_equals_a_rebuild(with_footage=self.has_worked)
        self.is_checked = True


def _rule(names):
    def send(self, chance):
        # Hypothesis's first example is all zeros, and would send one write over and over.
        if chance:
            self.step(names[chance % len(names)], chance)

    send.__name__ = send.__qualname__ = "_or_".join(names)
    return rule(chance=st.integers(0, 10**6))(send)


def machine_of(writes, manners=MANNERS):
    """Each example leaves some rules out, so writes that must meet are given as one, "a or b"."""
    rules = {name.replace(" ", "_"): _rule(name.split(" or ")) for name in writes}
    return type("Statements", (Statements,), rules | {"manners": manners})


def search(
    browser, api, *, examples, steps, from_seed, writes=WRITES, manners=MANNERS, shrinks=False
):
    """Raises at the first sequence that fails. Returns how much was done."""
    machine, counts = machine_of(writes, manners), Counter()
    options = search_settings(
        max_examples=examples,
        stateful_step_count=steps,
        derandomize=False,
        phases=[Phase.generate, *[Phase.shrink] * shrinks],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    start = seed(from_seed)(lambda: machine(browser, api, counts))
    run_state_machine_as_test(start, settings=options)
    return counts
