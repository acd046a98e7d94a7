"""A race's embeddings together with their labels."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from ml.encoders import gait, scene
from ml.encoders.embeddings import LARGEST_VALUE, Embeddings, is_built_in, require_same_encoders
from ml.errors import InputError, listed
from ml.files import npz_bytes
from ml.language import gettext
from ml.regression.configs import GAIT, SCENE, estimate_config, joined
from ml.regression.labels import Labels, with_previous_splits
from ml.study.labelling import GivenLabels, Row, labelled

_SUSPICIOUS_SECONDS = 1800


@dataclass(frozen=True)
class Dataset:
    rows: list[Row]
    # Named as by the `embed` command, with a row for each of `rows`.
    vectors: Mapping[str, np.ndarray]
    recipe: dict[str, Any] | None = None
    # What was left out, and why.
    notes: tuple[str, ...] = ()
    is_simulated: bool = False
    # As in `Embeddings`.
    encoders: Mapping[str, dict[str, str]] = field(default_factory=dict)

    def require_usable(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key not in self.vectors:
                held = ", ".join(self.vectors) or "no features"
                raise InputError(f"The embeddings lack the array {key}; they hold {held}.")
            sound = (np.abs(self.vectors[key], dtype=float) < LARGEST_VALUE).all(1)
            if broken := [self.rows[index].file for index in np.flatnonzero(~sound)]:
                raise InputError(
                    f"{key} has non-finite or absurdly large values for {listed(broken)}; "
                    "embed those again or remove their labels."
                )
            width = self.vectors[key].shape[1]
            if (key == GAIT and width < gait.MAP) or (key == SCENE and width != scene.LENGTH):
                raise InputError(f"The array {key} is not the one that `embed` writes; rename it.")


def doubts_about_units(dataset: Dataset) -> list[str]:
    if max(row.crt_seconds for row in dataset.rows) >= _SUSPICIOUS_SECONDS:
        return []
    return [
        gettext(
            "No race time is over half an hour; check that crt_seconds is in seconds,"
            " with no separator for thousands."
        )
    ]


def config_of_all(keys: Collection[str]) -> str | None:
    """What the site reads and all of the user's own arrays, whatever they are called."""
    sites = estimate_config(list(filter(is_built_in, keys)))
    return joined([*filter(None, [sites]), *sorted(filterfalse(is_built_in, keys))]) or None


def pooled(races: Sequence[Dataset]) -> Dataset:
    """The races' rows one after another, with the arrays that all of them have."""
    first, encoders = races[0], dict[str, dict[str, str]]()
    for race in races:
        if (race.recipe or {}).get("fingerprint") != (first.recipe or {}).get("fingerprint"):
            raise InputError(
                gettext("The two races have different recipes; embed both with the same one.")
            )
        require_same_encoders(encoders, race.encoders)
        encoders |= race.encoders
    keys = [
        key
        for key, array in first.vectors.items()
        if all(key in r.vectors and r.vectors[key].shape[1] == array.shape[1] for r in races)
    ]
    counts = Counter(digest for race in races for digest in _digests(race, keys))
    if keys and (shared := sum(count > 1 for count in counts.values())):
        raise InputError(
            gettext(
                "The two races share {shared} of their clips, so the model would be "
                "tested on what it learnt from; keep each clip in one race."
            ).format(shared=shared)
        )
    return Dataset(
        [row for race in races for row in race.rows],
        {key: np.vstack([race.vectors[key] for race in races]) for key in keys},
        first.recipe,
        tuple(dict.fromkeys(note for race in races for note in race.notes)),
        any(race.is_simulated for race in races),
        encoders,
    )


def _digests(race: Dataset, keys: Sequence[str]) -> set[bytes]:
    rows = zip(*(race.vectors[key] for key in keys), strict=True)
    return {blake2b(b"".join(values.tobytes() for values in row)).digest() for row in rows}


def labels_of(*races: Sequence[Row]) -> Labels:
    """The races' rows one after another. They share points by name, and never runners."""
    rows = [row for race in races for row in race]
    names, points = np.unique([row.point for row in rows], return_inverse=True)
    seconds = np.array([row.crt_seconds for row in rows])
    # A labels file does not give the order of the course, so the times do.
    places = np.argsort(np.argsort([np.median(seconds[points == p]) for p in range(len(names))]))
    runners = [f"{index}/{row.bib}" for index, race in enumerate(races) for row in race]
    waves = np.array([row.wave_seconds for row in rows])
    return with_previous_splits(Labels(np.array(runners), places[points], seconds, waves))


def read_dataset(embeddings: Embeddings | Path | str, labels: GivenLabels) -> Dataset:
    """The clips that have both an embedding and a label, in the order of the embeddings."""
    if not isinstance(embeddings, Embeddings):
        embeddings = Embeddings.load(embeddings)
    files = embeddings.files
    rows, unmatched = labelled(files, labels)
    left_out = {
        gettext("Labels without an embedding were left out: {names}."): unmatched,
        gettext("Embeddings without a label were left out: {names}."): [
            file for file in files if file not in rows
        ],
    }
    kept = np.array([file in rows for file in files])
    return Dataset(
        [rows[file] for file in files if file in rows],
        {key: array[kept] for key, array in embeddings.arrays.items()},
        embeddings.recipe,
        tuple(note.format(names=listed(names)) for note, names in left_out.items() if names),
        embeddings.is_simulated,
        embeddings.encoders,
    )


def embeddings_npz(dataset: Dataset, provenance: dict[str, Any]) -> bytes:
    arrays = {
        **dataset.vectors,
        "files": np.array([row.file for row in dataset.rows]),
        "recipe": np.array(json.dumps(dataset.recipe)),
        "study": np.array(json.dumps(provenance)),
    }
    if dataset.is_simulated:
        arrays["simulated"] = np.array(True)
    return npz_bytes(arrays)
