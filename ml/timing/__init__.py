"""Reads races' timing files, and writes our own. See docs/reference/timing-files.md."""

from typing import TYPE_CHECKING, Any

from ml.timing.answers import CHOICES, Answers
from ml.timing.export import write_csv, write_xlsx
from ml.timing.model import (
    Column,
    Given,
    Layout,
    Meaning,
    Point,
    Problem,
    Question,
    Runner,
    Split,
    Status,
    TimeKind,
    TimingFile,
)

if TYPE_CHECKING:
    from ml.timing.reader import read_timing

__all__ = [
    "CHOICES",
    "Answers",
    "Column",
    "Given",
    "Layout",
    "Meaning",
    "Point",
    "Problem",
    "Question",
    "Runner",
    "Split",
    "Status",
    "TimeKind",
    "TimingFile",
    "read_timing",
    "write_csv",
    "write_xlsx",
]


def __getattr__(name: str) -> Any:
    """The reader needs NumPy, which whoever only names a point or formats a time does not."""
    if name != "read_timing":
        raise AttributeError(name)
    from ml.timing.reader import read_timing

    return read_timing
