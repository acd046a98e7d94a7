"""The table of writes that the machine draws from, and how each picks its subject."""

from random import Random

from webapp.races.models import Race, RecordingPoint, Runner

# By name: a function from a `Chooser` to a `Write`.
WRITES = {}
# By the same names: the actions that each write calls.
DRIVEN = {}


class NothingToDo(Exception):
    """The write has no subject at the moment."""


def driving(*actions):
    def register(make):
        WRITES[make.__name__], DRIVEN[make.__name__] = make, actions
        return make

    return register


class Chooser(Random):
    def __new__(cls, seed, said):
        return super().__new__(cls)

    def __init__(self, seed, said):
        super().__init__(seed)
        self.said = said

    def one(self, rows):
        """Earlier rows are likelier, so that writes meet on one subject."""
        rows = list(rows.order_by("pk") if hasattr(rows, "order_by") else rows)
        if not rows:
            raise NothingToDo
        return rows[int(len(rows) * self.random() ** 1.5)]

    def name(self):
        """Nobody else has it, so it can be searched for."""
        return "Z" + "".join(self.choices("aeioubdgklmnprst", k=8))

    def race(self):
        return self.one(Race.objects.exclude(name="Earlier").select_related("event"))

    def runner(self, **conditions):
        return self.one(Runner.objects.filter(**conditions).select_related("race__event"))

    def point(self, race):
        return self.one(RecordingPoint.objects.filter(race=race).select_related("race", "place"))
