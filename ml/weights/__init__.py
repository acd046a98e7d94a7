"""The networks' weights files. Only `checkpoints` imports torch."""

from ml.weights.files import (
    Folders,
    copies,
    discard_if_damaged,
    download,
    download_failed_lately,
    obtain,
    obtain_exact,
    sha256,
)
from ml.weights.sources import SOURCES, Source

__all__ = [
    "SOURCES",
    "Folders",
    "Source",
    "copies",
    "discard_if_damaged",
    "download",
    "download_failed_lately",
    "obtain",
    "obtain_exact",
    "sha256",
]
