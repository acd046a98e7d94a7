"""Everything that decides an embedding's value. Imports no torch."""

import hashlib
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ml import weights
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress

T = TypeVar("T")

# Raise this when a change to decoding, tracking, masking, flow or a backbone moves the values.
# Version 2 adds the scene, measures the gait anew, and gives YOLOX a clip in its own shape.
# Races that have version 1 keep it.
VERSION = 2

CONTEXTS = ("sb", "bb", "bg", "full")
FLOW_METHODS = ("dis", "tvl1")
# A change that moves one method's values is counted here, so that the other's recipes stay valid.
_FLOW_REVISIONS = {"tvl1": 2}
DETECTOR_FILES = {"paper": "yolox_nano.onnx", "hub": "detr-resnet-50.safetensors"}


@dataclass(frozen=True)
class Backbone:
    weight_set: str
    width: int
    pooling: str
    rgb_file: str
    flow_file: str | None = None
    # Where a person can fetch weights that have no address and hash to download them by.
    publisher: str | None = None
    # The name of the same network's checkpoint in the publisher's later release.
    later_file: str | None = None


_RESNET_POOLING = "mean over space, maximum over time"
_WINDOW_POOLING = "RGB only, at 112 px; mean over windows of 16 frames"
_C3D_PAGE = "https://github.com/DavideA/c3d-pytorch"
_RESNET3D_PAGE = "https://github.com/kenshohara/3D-ResNets-PyTorch"
# The first of each set is its default.
BACKBONES = {
    "i3d": Backbone(
        "paper",
        1024,
        "mean over (2,7,7), maximum over time; logits averaged over time",
        "rgb_imagenet.pt",
        "flow_imagenet.pt",
    ),
    "c3d": Backbone("paper", 4096, f"fc6; {_WINDOW_POOLING}", "c3d.pickle", publisher=_C3D_PAGE),
    **{
        f"resnet3d-{depth}": Backbone(
            "paper",
            width,
            _WINDOW_POOLING,
            f"resnet-{depth}-kinetics.pth",
            publisher=_RESNET3D_PAGE,
            later_file=f"r3d{depth}_K_200ep.pth",
        )
        for depth, width in ((34, 512), (50, 2048), (101, 2048), (200, 2048))
    },
    "inflated-resnet18": Backbone("hub", 512, _RESNET_POOLING, "resnet18.a1_in1k.safetensors"),
    "inflated-resnet50": Backbone("hub", 2048, _RESNET_POOLING, "resnet50.a1_in1k.safetensors"),
}


@dataclass(frozen=True)
class Recipe:
    backbone: str
    flow: str
    detector_sha256: str
    rgb_sha256: str
    # None when the flow stream starts from the RGB weights.
    flow_sha256: str | None
    pooling: str
    framing: str = "one square that holds the whole track, 224 px, 25 fps, up to 7 s"
    version: int = VERSION

    @property
    def weight_set(self) -> str:
        return BACKBONES[self.backbone].weight_set

    @property
    def width(self) -> int:
        return BACKBONES[self.backbone].width

    @property
    def has_scene(self) -> bool:
        """Whether it gives the arrays that the estimate reads."""
        return self.version > 1

    @property
    def detects_in_a_square(self) -> bool:
        return self.version == 1

    @property
    def has_flow_stream(self) -> bool:
        return not BACKBONES[self.backbone].publisher

    @property
    def fingerprint(self) -> str:
        settings = asdict(self)
        if self.flow in _FLOW_REVISIONS:
            settings["flow_revision"] = _FLOW_REVISIONS[self.flow]
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def summary(self) -> str:
        """The weights in plain words."""
        if self.weight_set == "hub":
            return gettext(
                "DETR and {backbone} (the hub weights), which were trained on still "
                "photos and never saw motion."
            ).format(backbone=self.backbone)
        if not self.has_flow_stream:
            return gettext("YOLOX and {backbone}, on RGB alone.").format(backbone=self.backbone)
        if self.flow_sha256:
            return gettext("YOLOX and Kinetics-400 I3D (the paper's weights).")
        return gettext(
            "YOLOX and Kinetics-400 I3D (the paper's weights). The flow stream starts "
            "from the RGB weights."
        )

    def described(self) -> dict[str, Any]:
        """The recipe as it is written beside results."""
        return {
            "fingerprint": self.fingerprint,
            "weights": self.weight_set,
            "flow_stream_starts_from_rgb": self.has_flow_stream and self.flow_sha256 is None,
            **asdict(self),
        }


def where_to_get(backbone: str) -> str:
    spec = BACKBONES[backbone]
    if not spec.publisher:
        return gettext("embed the clips with it, which downloads {name}").format(name=spec.rgb_file)
    advice = (
        gettext("save {name} or {later} from {url} in the folder that SPLITSIGHT_MODELS names")
        if spec.later_file
        else gettext("save {name} from {url} in the folder that SPLITSIGHT_MODELS names")
    )
    return advice.format(name=spec.rgb_file, later=spec.later_file, url=spec.publisher)


def _rgb_file(spec: Backbone, folders: weights.Folders) -> str:
    if spec.later_file and not weights.copies(spec.rgb_file, folders):
        return spec.later_file
    return spec.rgb_file


def rgb_file_of(backbone: str, folders: weights.Folders) -> str:
    """The name of the RGB weights, which are on disk or can be downloaded."""
    name = _rgb_file(BACKBONES[backbone], folders)
    if BACKBONES[backbone].publisher and not weights.copies(name, folders):
        raise InputError(
            gettext("The weights of {backbone} are missing; {sentence}.").format(
                backbone=backbone, sentence=where_to_get(backbone)
            )
        )
    return name


def _needs_flow_file(spec: Backbone, folders: weights.Folders) -> bool:
    """A user who supplies RGB weights alone means to work without the network."""
    is_supplied = folders.supplied and (folders.supplied / spec.rgb_file).is_file()
    return bool(spec.flow_file) and not is_supplied


def recipe_on_disk(backbone: str, flow: str, folders: weights.Folders) -> Recipe | None:
    """The recipe that the files now on disk give, or None if one would have to be fetched."""
    spec = BACKBONES[backbone]
    detector, rgb, flow_weights = (
        next(map(weights.sha256, weights.copies(name, folders)), None) if name else None
        for name in (DETECTOR_FILES[spec.weight_set], _rgb_file(spec, folders), spec.flow_file)
    )
    if not detector or not rgb or (_needs_flow_file(spec, folders) and not flow_weights):
        return None
    return Recipe(backbone, flow, detector, rgb, flow_weights, spec.pooling)


def obtain_recipe(
    folders: weights.Folders,
    *,
    weight_set: str | None = None,
    backbone: str | None = None,
    flow: str = "dis",
    progress: Progress = no_progress,
) -> Recipe:
    """Fetch what is missing. With nothing named, take `paper` if it can be had, else `hub`."""
    if backbone and weight_set and BACKBONES[backbone].weight_set != weight_set:
        raise InputError(
            f"The backbone {backbone} belongs to the {BACKBONES[backbone].weight_set} weights, "
            f"not to {weight_set}; leave out one of the two options."
        )

    def obtain(chosen_set: str, folders: weights.Folders) -> Recipe:
        name = backbone or next(n for n, b in BACKBONES.items() if b.weight_set == chosen_set)
        spec, rgb_file = BACKBONES[name], rgb_file_of(name, folders)
        weights.obtain(DETECTOR_FILES[chosen_set], folders, progress)
        weights.obtain(rgb_file, folders, progress)
        if spec.flow_file and _needs_flow_file(spec, folders):
            weights.obtain(spec.flow_file, folders, progress)
        recipe = recipe_on_disk(name, flow, folders)
        assert recipe
        return recipe

    named_set = BACKBONES[backbone].weight_set if backbone else weight_set
    return from_preferred_set(obtain, named_set, folders)


def obtain_detector(folders: weights.Folders, weight_set: str | None, progress: Progress) -> Path:
    return from_preferred_set(
        lambda name, own: weights.obtain(DETECTOR_FILES[name], own, progress), weight_set, folders
    )


def from_preferred_set(
    obtain: Callable[[str, weights.Folders], T], weight_set: str | None, folders: weights.Folders
) -> T:
    if weight_set:
        return obtain(weight_set, folders)
    # With a whole set on disk, nobody waits for a publisher that failed minutes ago.
    if weights.download_failed_lately(folders):
        for name in DETECTOR_FILES:
            with suppress(InputError):
                return obtain(name, replace(folders, may_download=False))
    try:
        return obtain("paper", folders)
    except InputError as error:
        logging.getLogger(__name__).warning("Trying the hub weights, since %s", error)
        return obtain("hub", folders)
