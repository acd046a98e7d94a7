"""Which networks run, where their weights are, and on what device."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from ml.encoders.pipeline import Pipeline, load_pipeline
from ml.encoders.recipe import (
    BACKBONES,
    DETECTOR_FILES,
    FLOW_METHODS,
    Recipe,
    obtain_recipe,
    rgb_file_of,
)
from ml.errors import InputError
from ml.progress import Progress
from ml.weights import Folders, copies, sha256

_ROOT = Path(__file__).resolve().parents[2]


def usual_folders() -> Folders:
    """The folders that the commands and the site use, so that weights are downloaded once."""
    is_checkout = (_ROOT / "manage.py").is_file()
    usual = _ROOT / "data" if is_checkout else user_data_path("splitsight", appauthor=False)
    home, supplied = os.environ.get("SPLITSIGHT_HOME"), os.environ.get("SPLITSIGHT_MODELS")
    return Folders(
        Path(home or usual).expanduser() / "weights",
        Path(supplied).expanduser() if supplied else None,
    )


@dataclass(frozen=True)
class Networks:
    """The options of the `embed` command that have these names."""

    weights: str | None = None
    backbone: str | None = None
    flow: str | None = None
    device: str = "auto"
    precision: str = "auto"
    folders: Folders = field(default_factory=usual_folders)

    def __post_init__(self) -> None:
        for name, choices in {
            "weights": (None, *DETECTOR_FILES),
            "backbone": (None, *BACKBONES),
            "flow": (None, *FLOW_METHODS),
            "precision": ("auto", "fp32"),
        }.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(filter(None, choices))}.")

    def recipe(self, progress: Progress) -> Recipe:
        """Downloads the weights that are missing."""
        return obtain_recipe(
            self.folders,
            weight_set=self.weights,
            backbone=self.backbone,
            flow=self.flow or FLOW_METHODS[0],
            progress=progress,
        )

    def require_recipe(self, recipe: Recipe) -> None:
        """A model fixes the networks, so options and weights that differ from its are refused."""
        fixed = {"weights": recipe.weight_set, "backbone": recipe.backbone, "flow": recipe.flow}
        for name, needed in fixed.items():
            if getattr(self, name) not in (None, needed):
                raise InputError(
                    f"The model is from another recipe, with --{name} {needed} and not "
                    f"{getattr(self, name)}; leave that option out."
                )
        for file_name, digest in {
            DETECTOR_FILES[recipe.weight_set]: recipe.detector_sha256,
            rgb_file_of(recipe.backbone, self.folders): recipe.rgb_sha256,
        }.items():
            if (found := copies(file_name, self.folders)) and digest not in map(sha256, found):
                raise InputError(
                    f"The model is from another recipe, whose {file_name} has the SHA-256 {digest};"
                    " put that file in the folder that SPLITSIGHT_MODELS names."
                )

    def pipeline(self, recipe: Recipe, progress: Progress) -> Pipeline:
        return load_pipeline(recipe, self.folders, self.device, self.precision, progress)
