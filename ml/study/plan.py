"""What a study is asked for, and the separate pieces of work that this comes to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse, product

import numpy as np

from ml.encoders.embeddings import is_built_in
from ml.errors import InputError
from ml.language import gettext
from ml.regression import configs
from ml.regression.evaluation import require_learnable
from ml.regression.fitting import DEFAULT, REGRESSORS
from ml.regression.labels import Labels
from ml.regression.protocols import FOLDS, PROTOCOLS, SHUFFLED, Fold, folds_of
from ml.study.dataset import Dataset, config_of_all, doubts_about_units, labels_of, pooled


@dataclass(frozen=True)
class Settings:
    """What is left empty is chosen from the data."""

    configs: Sequence[str] = ()
    regressors: Sequence[str] = tuple(REGRESSORS)
    protocols: Sequence[str] = ("by_runner",)
    repeats: int = 20
    seed: int = 0

    def require_valid(self) -> None:
        if self.repeats < 1 or self.seed < 0:
            raise InputError("--repeats must be 1 or more, and --seed 0 or more.")
        for name, choices in (("regressors", REGRESSORS), ("protocols", PROTOCOLS)):
            if not (asked := set(getattr(self, name))) or not asked <= set(choices):
                raise InputError(f"{name} must be a list of some of {', '.join(choices)}.")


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
    # The notes that no figure may go without.
    caveats: list[str] = field(default_factory=list)
    # The config and regressor of each number in Table I.
    table: list[tuple[str, str]] = field(default_factory=list)

    def headline(self, protocol: str) -> Cell:
        """The cell that a verdict is about, fixed before any error is known."""
        asked = self.settings.regressors
        regressor = next(name for name in (DEFAULT, "mlp", asked[0]) if name in asked)
        return Cell(_leading([c for c, r in self.table if r == regressor]), regressor, protocol)

    def control(self, protocol: str) -> Cell:
        cell = self.headline(protocol)
        return replace(cell, config=configs.background_config(cell.config, self.dataset.vectors))

    @property
    def backbone_regressor(self) -> str:
        """Table II is the paper's, so it takes the paper's regressor if it may."""
        asked = self.settings.regressors
        return "mlp" if "mlp" in asked else asked[0]

    def own_backbone(self, protocol: str) -> Cell:
        """Table II's row for these embeddings."""
        papers = [config for config in self.settings.configs if configs.is_papers(config)]
        if papers := papers or configs.possible_configs(self.dataset.vectors):
            return Cell(configs.headline(papers), self.backbone_regressor, protocol)
        return self.headline(protocol)


def _leading(names: Sequence[str]) -> str:
    """The config of named arrays that reads the most, or else the paper's best."""
    named = [name for name in names if not configs.is_papers(name)]
    return max(named, key=lambda n: len(configs.keys(n))) if named else configs.headline(names)


def _trial(dataset: Dataset, protocol: str, settings: Settings) -> Trial:
    labels = labels_of(dataset.rows)
    require_learnable(labels)
    repeats = range(settings.repeats if protocol in SHUFFLED else 1)
    return Trial(dataset, labels, [folds_of(protocol, labels, settings.seed, r) for r in repeats])


def _across_races(dataset: Dataset, other: Dataset | None) -> Trial:
    if other is None:
        raise InputError("The protocol other_race needs a second race; give it with --other-race.")
    both = pooled([dataset, other])
    if len(other.rows) < 4:
        raise InputError(
            gettext("Too few clips of the other race are labelled; at least 4 are needed.")
        )
    require_learnable(labels_of(dataset.rows))
    train, test = np.split(np.arange(len(both.rows)), [len(dataset.rows)])
    return Trial(both, labels_of(dataset.rows, other.rows), [[(train, test)]])


def _possible_configs(dataset: Dataset) -> list[str]:
    if possible := configs.possible_configs(dataset.vectors):
        return possible
    raise InputError("The embeddings hold no array with a name like sb_rgb_1024; rename them.")


def _table(dataset: Dataset, settings: Settings) -> list[tuple[str, str]]:
    """Where the site's estimate can be fitted, that is what the default stands for."""
    regressors = list(dict.fromkeys(settings.regressors))
    if settings.configs:
        return list(product(dict.fromkeys(settings.configs), regressors))
    everything = config_of_all(dataset.vectors)
    own = sorted(filterfalse(is_built_in, dataset.vectors))
    table = list(product(own, regressors))
    if everything and DEFAULT in regressors:
        sites = configs.estimate_config(dataset.vectors.keys() - own)
        table = [(config, DEFAULT) for config in (sites, everything) if config] + table
        if sites:
            regressors.remove(DEFAULT)
    papers = configs.possible_configs(dataset.vectors) if table else _possible_configs(dataset)
    return list(dict.fromkeys([*table, *product(papers, regressors)]))


def _add(plan: Plan, cell: Cell, trial: Trial) -> None:
    vectors = trial.dataset.vectors
    trial.dataset.require_usable(configs.keys(cell.config))
    for keys in map(configs.keys, cell.config.split("+")):
        if len({vectors[key].shape[1] for key in keys}) > 1 or not vectors[keys[0]].size:
            raise InputError(f"{' and '.join(keys)} must have as many columns as the name says.")
    if cell.regressor == DEFAULT and configs.GAIT in vectors:
        trial.dataset.require_usable([configs.GAIT])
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
    yield from doubts_about_units(dataset)


def plan_study(
    dataset: Dataset,
    settings: Settings,
    other_race: Dataset | None = None,
    backbones: Sequence[Dataset] = (),
) -> Plan:
    """Finds every fault of the input, so that none comes up after hours of work."""
    settings.require_valid()
    protocols = [*settings.protocols, *(["other_race"] if other_race else [])]
    table = _table(dataset, settings)
    settings = replace(
        settings,
        configs=list(dict.fromkeys(config for config, _ in table)),
        regressors=list(dict.fromkeys(settings.regressors)),
        protocols=list(dict.fromkeys(protocols)),
    )
    for config in settings.configs:
        dataset.require_usable(configs.keys(config))
    notes = [note for each in (dataset, other_race, *backbones) if each for note in each.notes]
    plan = Plan(settings, dataset, notes=[*dict.fromkeys(notes), *_cautions(dataset)], table=table)
    if dataset.is_simulated:
        plan.caveats.append(
            gettext("A simulated race: this says nothing about accuracy on real footage.")
        )
    elif other_race and other_race.is_simulated:
        plan.caveats.append(
            gettext("The other race is simulated: the test on it says nothing about real footage.")
        )
    plan.notes += plan.caveats
    for protocol in settings.protocols:
        across = protocol == "other_race"
        trial = (
            _across_races(dataset, other_race) if across else _trial(dataset, protocol, settings)
        )
        for config, regressor in table:
            _add(plan, Cell(config, regressor, protocol), trial)
        _add(plan, plan.own_backbone(protocol), trial)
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
