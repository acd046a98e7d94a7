"""The test's own record of what people have said, and how to read each fact back from the site."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from tests.site.statements.filmed import person_of
from webapp.analysis.models import Analysis
from webapp.footage.models import Clip, Deletion, Passage, Recording, Statement
from webapp.races.models import Camera, Race, RecordingPoint, Runner, Sighting, Split

GONE = "(gone)"


class Fact(NamedTuple):
    model: type
    pk: Any
    name: str
    detail: tuple = ()

    def __repr__(self):
        return f"{self.model.__name__} {self.pk} {self.name} {self.detail or ''}"

    def read(self):
        row = self.model.objects.filter(pk=self.pk).first()
        if not row and self.model is Clip:
            row = Deletion.objects.filter(former_clip_id=self.pk).first()
        if not row:
            return GONE
        reader = _READERS.get((self.model, self.name)) or attrgetter(self.name)
        return reader(row, *self.detail)

    def is_of(self, row, *names):
        return (self.model, self.pk) == (type(row), row.pk) and self.name in (names or [self.name])


def fact(row, name, *detail):
    return Fact(type(row), row.pk, name, detail)


def _time(runner, point_id, side):
    splits = Split.objects.filter(runner=runner, point=point_id)
    return splits.values_list(f"{side}_seconds", flat=True).first()


def _wall_cutoff(point):
    """From the seconds that the board counts with, so it shows whether they follow the start."""
    closes, start = point.wall_cutoff[:16], point.race.local_start
    if closes and start:
        seconds = (start.fromisoformat(closes) - start).total_seconds()
        assert point.cutoff_seconds == max(seconds, 0), "a cut-off did not follow the start"
    return closes and (closes[:16] + ":00")


def _on_the_wall(instant, race):
    return instant and instant.astimezone(race.event.zone).replace(tzinfo=None)


def _scan_time(recording):
    """A deleted recording keeps it for when it is restored."""
    holder = getattr(recording, "scan", None) or recording.deletions.first()
    return holder and holder.camera_time


def _pin(analysis):
    assert analysis.model_id == analysis.pinned_model_id, "the pinned model is not in use"
    return analysis.model_id


_READERS = {
    (Runner, "status"): lambda runner: "" if runner.status == "finished" else runner.status,
    (Runner, "time"): _time,
    (Runner, "own_start"): lambda runner: _on_the_wall(runner.own_start, runner.race),
    (Runner, "link"): lambda runner: hasattr(runner, "link"),
    (Runner, "has_note"): lambda runner, pk: runner.notes.filter(pk=pk).exists(),
    (Runner, "has_drop"): lambda runner, pk: bool(
        runner.drop_reports.filter(pk=pk, is_withdrawn=False)
    ),
    (RecordingPoint, "wall_cutoff"): _wall_cutoff,
    (Sighting, "report"): attrgetter("place_id", "bib", "side", "clock_time", "elapsed_seconds"),
    (Sighting, "is_set_aside"): lambda sighting: sighting.standing == Sighting.Standing.REJECTED,
    (Sighting, "is_chosen"): lambda sighting: sighting.ruling == Sighting.Ruling.CHOSEN,
    (Camera, "rules"): lambda camera: camera.setup.rules.get("line") or [],
    (Recording, "camera_time"): _scan_time,
    (Recording, "original"): lambda each: bool(each.file) and Path(each.file.path).exists(),
    (Statement, "anchor"): attrgetter("seconds", "box"),
    (Recording, "place"): lambda recording: recording.camera and recording.camera.place,
    (Race, "uses"): lambda race, pk: race.earlier_editions.filter(pk=pk).exists(),
    (Analysis, "pin"): _pin,
}


def last_verdict_id(passage):
    return max(passage.statements.exclude(kind="split").values_list("pk", flat=True), default=0)


@dataclass
class Write:
    """What someone is about to send. It holds rows and values as they were when it was made."""

    words: str
    send: Callable[[], Any]
    says: dict[Fact, Any] = field(default_factory=dict)
    # The facts whose values it carries along, so that it must be refused if they have changed.
    based_on: tuple[Fact, ...] = ()
    # The facts that it may take away. It is asked just before the write is sent.
    ends: Callable[[Fact], bool] = lambda fact: False
    # Called just before it is sent. Returns what to do with its result if it is accepted.
    noting: Callable[[], Callable[[Any], None]] | None = None
    # From its result to the write that takes it back, if there is one.
    undo: Callable[[Any], "Write | None"] = lambda result: None
    # False where sending it twice is meant to do two things.
    is_repeatable: bool = True
    seen: dict[Fact, Any] = field(default_factory=dict)

    def __post_init__(self):
        self.seen = {each: each.read() for each in self.based_on}


class Verdict(NamedTuple):
    statement_id: int
    kind: str
    runner_id: int | None = None


class Said:
    def __init__(self):
        self.facts = {}
        # By the label of a person in a raw recording, oldest first.
        self.verdicts = defaultdict(list)
        # Every name that each runner has had.
        self.names = defaultdict(set)
        self.erased_ids, self.erased_names, self.erased_people = set(), set(), set()
        self.erased_entry_ids = set()
        # The facts of clips whose point is the answer about their folder, and nothing else.
        self.placed_by_folder = set()
        self.note_names()

    def note_names(self):
        for pk, name in Runner.objects.exclude(name="").values_list("pk", "name"):
            self.names[pk].add(name)

    def last_verdict(self, label):
        return next(reversed(self.verdicts[label]), Verdict(0, "reopened"))

    def forget_statements(self, ids):
        for verdicts in self.verdicts.values():
            verdicts[:] = [each for each in verdicts if each.statement_id not in ids]

    def check_facts(self):
        lost = {
            each: (said, now) for each, said in self.facts.items() if (now := each.read()) != said
        }
        assert not lost, f"a statement is lost: {lost}"

    def check_verdicts(self):
        """Once the jobs have run. A confirmation either applies, or is listed as waiting."""
        runner_ids = set(Runner.objects.values_list("pk", flat=True))
        for passage in Passage.objects.select_related("track__recording", "clip"):
            label = person_of(passage.track).label
            said, clip = self.last_verdict(label), passage.clip or Clip()
            allowed = {"reopened": ("", "automatic"), "nobody": ("nobody",)}
            is_kept = passage.verdict in allowed.get(said.kind, ("confirmed",))
            if said.kind == "runner" and said.runner_id in runner_ids:
                waits_for = Fact(Statement, said.statement_id, "waits_for").read()
                is_kept &= clip.runner_id == said.runner_id or waits_for in ("runner", "rival")
            assert is_kept, f"a statement is lost: {label} is not {said}"
