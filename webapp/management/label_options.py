"""The options with which `study` and `train` take labels, and a user's own arrays."""

from argparse import ArgumentParser
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from ml.encoders.embeddings import Embeddings
from ml.study.dataset import Dataset, read_dataset
from ml.study.labelling import read_labels
from webapp.management.timing_options import add_answer_options, read_timing_file

LABELS_HELP = "columns file, bib, point and crt_seconds; or a timing file, for POINT/BIB.mp4"
# `study` has its own --repeats.
_RENAMED = {"repeats": "repeated_bibs"}


def add_timing_options(parser: ArgumentParser, for_each_file: Sequence[str] = ()) -> None:
    add_answer_options(parser, _RENAMED, for_each_file)


def add_arrays_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--arrays",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE.npz",
        help="your own named arrays of the same clips, with an array called files",
    )


def dataset_of(
    embeddings: Path, labels: Path, options: dict[str, Any], arrays: Sequence[Path] = ()
) -> Dataset:
    return read_dataset(
        reduce(Embeddings.joined, arrays, Embeddings.load(embeddings)),
        read_labels(labels, lambda path: read_timing_file(path, options, _RENAMED)),
    )
