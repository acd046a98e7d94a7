"""What a study is asked for, and the separate pieces of work that this comes to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ml.encoders import gait
from ml.errors import InputError
from ml.language import gettext
from ml.regression import configs
from ml.regression.evaluation import require_learnable
from ml.regression.fitting import DEFAULT, REGRESSORS
from ml.regression.labels import Labels
from ml.regression.protocols import FOLDS, SHUFFLED, Fold, folds_of
from ml.study.dataset import Dataset, labels_of

_SUSPICIOUS_SECONDS = 1800


@dataclass(frozen=True)
class Settings:
    """What is left empty is chosen from the data."""

    configs: Sequence[str] = ()
    regressors: Sequence[str] = tuple(REGRESSORS)
    protocols: Sequence[str] = ("by_runner",)
    repeats: int = 20
    seed: int = 0


@dataclass(frozen=True)
class Cell:
    """One number of a table."""

    config: str
    regressor: str
    protocol: str
    # Set for the rows of Table II that come from another file.
    backbone: str = ""

    def piece(self, repeat: int) -> str:
        """The name under which one repeat's predictions are kept."""
        return f"{self.backbone}/{self.config}/{self.regressor}/{self.protocol}/{repeat}"


@dataclass(frozen=True)
class Trial:
    """Embeddings and labels, with the folds of each repeat."""

    dataset: Dataset
    labels: Labels
    repeats: list[list[Fold]]


@dataclass
class Plan:
    settings: Settings
    dataset: Dataset
    cells: dict[Cell, Trial] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def headline(self, protocol: str) -> Cell:
        """The cell that a verdict is about, fixed before any error is known."""
        asked = self.settings.regressors
        regressor = next(name for name in (DEFAULT, "mlp", asked[0]) if name in asked)
        return Cell(configs.headline(self.settings.configs), regressor, protocol)

    def control(self, protocol: str) -> Cell:
        cell = self.headline(protocol)
        return replace(cell, config=configs.background_config(cell.config, self.dataset.vectors))

    @property
    def backbone_regressor(self) -> str:
        """Table II is the paper's, so it takes the paper's regressor if it may."""
        asked = self.settings.regressors
        return "mlp" if "mlp" in asked else asked[0]


def _trial(dataset: Dataset, protocol: str, settings: Settings) -> Trial:
    labels = labels_of(dataset.rows)
    require_learnable(labels)
    repeats = range(settings.repeats if protocol in SHUFFLED else 1)
    return Trial(dataset, labels, [folds_of(protocol, labels, settings.seed, r) for r in repeats])


def _across_races(dataset: Dataset, other: Dataset | None) -> Trial:
    if other is None:
        raise InputError("The protocol other_race needs a second race; give it with --other-race.")
    if (dataset.recipe or {}).get("fingerprint") != (other.recipe or {}).get("fingerprint"):
        raise InputError(
            gettext("The two races have different recipes; embed both with the same one.")
        )
    if len(other.rows) < 4:
        raise InputError(
            gettext("Too few clips of the other race are labelled; at least 4 are needed.")
        )
    require_learnable(labels_of(dataset.rows))
    vectors = {
        key: np.vstack([array, other.vectors[key]])
        for key, array in dataset.vectors.items()
        if key in other.vectors and other.vectors[key].shape[1] == array.shape[1]
    }
    both = Dataset(dataset.rows + other.rows, vectors, dataset.recipe)
    train, test = np.split(np.arange(len(both.rows)), [len(dataset.rows)])
    values = [b"".join(a[row].tobytes() for a in vectors.values()) for row in range(len(both.rows))]
    if vectors and (shared := {values[row] for row in train} & {values[row] for row in test}):
        raise InputError(
            gettext(
                "The two races share {shared} of their clips, so the model would be "
                "tested on what it learnt from; keep each clip in one race."
            ).format(shared=len(shared))
        )
    return Trial(both, labels_of(dataset.rows, other.rows), [[(train, test)]])


def _possible_configs(dataset: Dataset) -> list[str]:
    if possible := configs.possible_configs(dataset.vectors):
        return possible
    raise InputError("The embeddings hold no array with a name like sb_rgb_1024; rename them.")


def _add(plan: Plan, cell: Cell, trial: Trial) -> None:
    vectors, keys = trial.dataset.vectors, configs.keys(cell.config)
    trial.dataset.require_usable(keys)
    if len({vectors[key].shape[1] for key in keys}) > 1 or not vectors[keys[0]].size:
        raise InputError(f"{' and '.join(keys)} must have as many columns as the name says.")
    if cell.regressor == DEFAULT and "gait" in vectors:
        trial.dataset.require_usable(["gait"])
        if vectors["gait"].shape[1] <= gait.MAP:
            raise InputError("The array gait is not the one that `embed` writes; rename it.")
    plan.cells[cell] = trial


def _cautions(dataset: Dataset) -> Iterator[str]:
    if (runners := len({row.bib for row in dataset.rows})) < FOLDS:
        yield gettext(
            "Too few runners for {folds} folds by runner: each of the {runners} is a fold."
        ).format(folds=FOLDS, runners=runners)
    if len({row.point for row in dataset.rows}) == 1:
        yield (
            gettext(
                "Every clip is from one point, so the point median is the overall median "
                "and there are no earlier splits."
            )
        )
    if max(row.crt_seconds for row in dataset.rows) < _SUSPICIOUS_SECONDS:
        yield (
            gettext(
                "No race time is over half an hour; check that crt_seconds is in seconds,"
                " with no separator for thousands."
            )
        )


def plan_study(
    dataset: Dataset,
    settings: Settings,
    other_race: Dataset | None = None,
    backbones: Sequence[Dataset] = (),
) -> Plan:
    """Finds every fault of the input, so that none comes up after hours of work."""
    protocols = [*settings.protocols, *(["other_race"] if other_race else [])]
    settings = replace(
        settings,
        configs=list(dict.fromkeys(settings.configs or _possible_configs(dataset))),
        regressors=list(dict.fromkeys(settings.regressors)),
        protocols=list(dict.fromkeys(protocols)),
    )
    for config in settings.configs:
        dataset.require_usable(configs.keys(config))
    notes = [note for each in (dataset, other_race, *backbones) if each for note in each.notes]
    plan = Plan(settings, dataset, notes=[*dict.fromkeys(notes), *_cautions(dataset)])
    if dataset.is_simulated:
        plan.notes.append(
            gettext("A simulated race: this says nothing about accuracy on real footage.")
        )
    elif other_race and other_race.is_simulated:
        plan.notes.append(
            gettext("The other race is simulated: the test on it says nothing about real footage.")
        )
    for protocol in settings.protocols:
        across = protocol == "other_race"
        trial = (
            _across_races(dataset, other_race) if across else _trial(dataset, protocol, settings)
        )
        for config in settings.configs:
            for regressor in settings.regressors:
                _add(plan, Cell(config, regressor, protocol), trial)
        if configs.is_possible(plan.control(protocol).config, trial.dataset.vectors):
            _add(plan, plan.control(protocol), trial)
        for other in () if across else backbones:
            _add_backbone(plan, other, protocol)
    return plan


def backbone_name(dataset: Dataset) -> str:
    return str((dataset.recipe or {}).get("backbone", ""))


def _add_backbone(plan: Plan, dataset: Dataset, protocol: str) -> None:
    name, config = backbone_name(dataset), configs.headline(_possible_configs(dataset))
    cell = Cell(config, plan.backbone_regressor, protocol, name)
    if not name or name == backbone_name(plan.dataset) or cell in plan.cells:
        raise InputError("Each file of --backbones needs a recipe that names a different backbone.")
    _add(plan, cell, _trial(dataset, protocol, plan.settings))
