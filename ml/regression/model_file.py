"""A model that travels: one npz file of plain arrays, with no row for any clip."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ml.encoders.embeddings import MOST_COLUMNS
from ml.encoders.recipe import BACKBONES, FLOW_METHODS, VERSION, Recipe
from ml.errors import InputError
from ml.files import TooLarge, npz_arrays, npz_bytes, read_bytes, write_bytes
from ml.language import gettext
from ml.regression.estimate import Estimator

# Raise this when the card or the checksum changes its meaning. The estimator has its own number.
FORMAT = 1
# A camera takes about 0.2 MB.
MOST_BYTES = 64 * 10**6
_FORMAT_KEY = "splitsight_model"
_SAME_START_SECONDS = 15 * 60
_DAY_SECONDS = 86400

_Text = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]
_Count = Annotated[int, Field(gt=0, lt=10**9)]


class Card(BaseModel):
    """What a model learnt from, and how it did there on clips that it had not seen."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    races: _Count
    clips: _Count
    runners: _Count
    mae_minutes: Annotated[float, Field(ge=0)]
    verdict: _Text
    # The time of day at which each race started, in seconds after midnight, where that is known.
    start_seconds: Annotated[
        list[Annotated[int, Field(ge=0, lt=_DAY_SECONDS)]], Field(max_length=100)
    ]
    is_simulated: bool
    versions: Annotated[dict[_Text, _Text], Field(max_length=100)]


def starts_apart(ours: Sequence[int], theirs: Sequence[int]) -> bool:
    """Whether both have a time of day, and none of ours is near one of theirs."""
    gaps = [abs(own - other) for own in ours for other in theirs]
    return bool(gaps) and all(min(gap, _DAY_SECONDS - gap) > _SAME_START_SECONDS for gap in gaps)


class _Header(BaseModel):
    card: Card
    recipe: dict[str, Any] | None
    encoders: dict[str, dict[str, str]]


@dataclass(frozen=True)
class Model:
    estimator: Estimator
    card: Card
    # These two are as in `Embeddings`.
    recipe: dict[str, Any] | None
    encoders: Mapping[str, dict[str, str]]

    def to_bytes(self) -> bytes:
        header = _Header(card=self.card, recipe=self.recipe, encoders=dict(self.encoders))
        arrays = {
            _FORMAT_KEY: np.array(FORMAT),
            "header": np.array(header.model_dump_json()),
            **self.estimator.to_arrays(),
        }
        return npz_bytes(arrays | {"sha256": np.array(_checksum(arrays))})

    def save(self, path: Path | str) -> None:
        write_bytes(Path(path), self.to_bytes())

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        arrays = _checked_arrays(content)
        try:
            header = _Header.model_validate_json(arrays["header"].item())
        except (LookupError, ValueError, TypeError):
            raise _damaged(gettext("its description cannot be read")) from None
        return cls(estimator_in(arrays), header.card, header.recipe, header.encoders)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        content = read_bytes(Path(path), MOST_BYTES)
        try:
            return cls.from_bytes(content)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def own_recipe(self) -> Recipe:
        """The recipe by which a video becomes this model's input, if this version can follow it."""
        described = self.recipe or {}
        if isinstance(version := described.get("version"), int) and version > VERSION:
            raise _newer()
        try:
            settings = {field.name: described[field.name] for field in fields(Recipe)}
            recipe = TypeAdapter(Recipe).validate_python(settings)
            expected = (
                described["fingerprint"],
                BACKBONES[recipe.backbone].pooling,
                Recipe.framing,
            )
            is_ours = (recipe.fingerprint, recipe.pooling, recipe.framing) == expected
            if is_ours and recipe.flow in FLOW_METHODS and recipe.version > 0:
                return recipe
        except (LookupError, ValueError):
            pass
        raise InputError(
            gettext(
                "The model is from another recipe, which Splitsight cannot follow to embed a "
                "video; train it on a file that `embed` wrote."
            )
        )


def estimator_in(arrays: Mapping[str, np.ndarray]) -> Estimator:
    """For arrays from outside. Trying the estimator out sets aside a row of each width."""
    widths = arrays.get("estimate.widths", np.empty(0))
    if widths.dtype.kind != "i" or (widths > MOST_COLUMNS).any():
        raise _damaged(gettext("its description cannot be read"))
    return Estimator.from_arrays(arrays)


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    """A zip's own checksums miss an array that was changed or dropped and then saved again."""
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()


def _damaged(cause: str) -> InputError:
    sentence = gettext("The model file is damaged: {cause}. Copy or download it again.")
    return InputError(sentence.format(cause=cause))


def _newer() -> InputError:
    return InputError(
        gettext("The model is from a newer version of Splitsight; upgrade to use it.")
    )


def _checked_arrays(content: bytes) -> dict[str, np.ndarray]:
    not_a_model = gettext(
        "This is not a model file; make one with `train`, or download one from the site."
    )
    if not content.startswith(b"PK"):
        raise InputError(not_a_model) if content else _damaged(gettext("it is empty"))
    try:
        if len(content) > MOST_BYTES:
            raise TooLarge
        arrays = npz_arrays(io.BytesIO(content), MOST_BYTES)
    except TooLarge:
        sentence = gettext("This is too large for a model file, which holds up to {size} MB.")
        raise InputError(sentence.format(size=MOST_BYTES // 10**6)) from None
    except Exception as error:
        raise _damaged(gettext("it is cut short, corrupt or not plain arrays")) from error
    if not {_FORMAT_KEY, "header"} & arrays.keys():
        raise InputError(not_a_model)
    number = arrays.get(_FORMAT_KEY, np.array(0))
    # Before the checksum, which a later format may take in another way.
    if number.dtype.kind in "iu" and (number > FORMAT).any():
        raise _newer()
    if str(arrays.pop("sha256", "")) != _checksum(arrays):
        raise _damaged(gettext("its arrays are not the ones that were saved"))
    return arrays
