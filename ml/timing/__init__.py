"""Reads races' timing files, and writes our own. See docs/reference/timing-files.md."""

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
