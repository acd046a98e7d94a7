"""Previewing and importing a timing file, for pages and the API alike."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing import Problem
from ml.timing.reader import without_cycle_collection
from webapp.actions.core import event_action, fresh
from webapp.audit import trail
from webapp.base.codes import in_words
from webapp.races import codes
from webapp.races.audit import splits_unlisted
from webapp.races.bulk import batches
from webapp.races.models import NAME_LENGTH, Race, TimingImport
from webapp.timing import last_file
from webapp.timing.choices import Choices, headers_of, worth_remembering
from webapp.timing.differences import summary
from webapp.timing.plan import Consent, Plan, as_answered
from webapp.timing.plan_course import plan_course
from webapp.timing.plan_runners import plan_runners
from webapp.timing.plan_times import plan_times
from webapp.timing.reading import File, Part, Reading, read_for_race, recall_choices
from webapp.timing.storing import store

_NO_CONSENT = Consent()


class PreviewIsStale(InputError):
    pass


@dataclass
class Preview:
    """There are no plans while a question is open."""

    reading: Reading
    plans: list[Plan]

    @property
    def problems(self) -> list[Problem]:
        problems = self.reading.problems + [each for plan in self.plans for each in plan.problems]
        return sorted(problems, key=lambda each: (each.row or 0, each.column or 0))

    @cached_property
    def summary(self) -> list[str]:
        return summary(self.plans)

    @property
    def fingerprint(self) -> str:
        """Differs if an import would now do something other than what the user saw."""
        digest = hashlib.sha256(repr(self.summary).encode())
        for plan in self.plans:
            outcome = (
                plan.race.name,
                [str(each) for each in (*plan.new_points, *plan.new_runners)],
                [(each.field, each.old, each.new) for each in plan.edits],
            )
            digest.update(repr(outcome).encode())
            # In parts, since no other thread runs during one `repr`.
            for batch in batches(plan.times):
                digest.update(repr([(each.point.name, each.seconds) for each in batch]).encode())
        return digest.hexdigest()


@without_cycle_collection()
def preview_file(
    race: Race, file: File, choices: Choices | None = None, consent: Consent = _NO_CONSENT
) -> Preview:
    """Stores nothing. Without choices, those of the race's last such file apply."""
    reading = read_for_race(race, file, recall_choices(race, file) if choices is None else choices)
    parts = [] if reading.questions else reading.parts
    return Preview(reading, [_plan(part, reading.choices, consent) for part in parts])


@without_cycle_collection()
def import_file(
    race: Race,
    file: File,
    choices: Choices | None = None,
    consent: Consent = _NO_CONSENT,
    *,
    user_id: int | None = None,
    fingerprint: str | None = None,
) -> TimingImport | None:
    """All or nothing. Returns None if the file changes nothing, and raises an open question."""
    with event_action(race.event_id) as touched:
        preview = preview_file(race := fresh(race), file, choices, consent)
        if fingerprint is not None and fingerprint != preview.fingerprint:
            sentence = gettext("The preview was out of date, so nothing is imported yet.")
            raise PreviewIsStale(sentence)
        if preview.reading.questions:
            raise InputError(preview.reading.questions[0].sentence)
        last_file.forget()
        plans = [plan for plan in preview.plans if plan.changes_anything]
        if not plans:
            return None
        record = TimingImport.objects.create(
            race=race,
            file_name=file.name[:NAME_LENGTH],
            summary=in_words(preview.summary),
            headers=headers_of(preview.reading.timing),
            created_by_id=user_id,
        )
        record.journal = store(plans, record, touched)
        # By now a new race has an id, which will still find it after a renaming.
        races = {f"race:{label}": str(each.pk) for label, each in preview.reading.races.items()}
        record.answers = worth_remembering(preview.reading.choices) | races
        record.save()
        record.races.add(race, *(plan.race for plan in plans))
        with splits_unlisted():
            touched.settle()
        for plan in plans:
            subject = codes.IMPORT(file_name=record.file_name)
            trail.record(plan.race, trail.Kind.SPLIT, subject, new=summary([plan]))
        return record


def _plan(part: Part, choices: Choices, consent: Consent) -> Plan:
    plan = Plan(part.race)
    if part.answered_start:
        plan.change_start(plan.race, "start", as_answered(part.answered_start))
    course = plan_course(plan, part, consent)
    pairs, sifted = plan_runners(plan, part, course, choices, consent)
    plan_times(plan, part, pairs, sifted, consent)
    return plan
