"""A config names the features that a regressor gets.

It is one of the paper's, such as `2048-concat-sb`, or names of arrays, such as `scene+gait`.
"""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from ml.errors import InputError

_CONFIG = re.compile(r"([1-9]\d*)-(rgb|flow|sum|concat)-([a-z]+)")
_KEY = re.compile(r"([a-z]+)_(?:rgb|flow)_([1-9]\d*)")
_NAME = re.compile(r"[^\W\d][\w.-]*")
# The arrays of our own that the estimate reads. The paper's embeddings move too much with a trimmed
# frame, and show whatever clock is burnt into the picture.
SCENE, GAIT = "scene", "gait"
ESTIMATE = f"{SCENE}+{GAIT}"
# The order of the paper's table. The background is a control, and has no rows of its own.
_CONTEXTS = ("bb", "full", "sb")


def default_config(width: int) -> str:
    """The paper's best: both streams' pooled features, over the still background."""
    return f"{2 * width}-concat-sb"


def is_papers(config: str) -> bool:
    return bool(_CONFIG.fullmatch(config))


def joined(names: Iterable[str]) -> str:
    return "+".join(names)


def own_arrays(names: Iterable[str]) -> list[str]:
    """Those that `embed` does not write."""
    return sorted(name for name in names if name not in (SCENE, GAIT) and not _KEY.fullmatch(name))


def estimate_config(available_keys: Collection[str]) -> str | None:
    """What the site reads, and every array that `embed` does not write, if there is any."""
    ours = [name for name in (SCENE, GAIT) if {name, SCENE} <= set(available_keys)]
    return joined([*ours, *own_arrays(available_keys)]) or None


def keys(config: str) -> list[str]:
    """The arrays that a config is made of."""
    if "+" in config:
        return list(dict.fromkeys(key for part in config.split("+") for key in keys(part)))
    if _NAME.fullmatch(config):
        return [config]
    match = _CONFIG.fullmatch(config)
    if not match:
        raise InputError(f"There is no config called {config}; write one like 2048-concat-sb.")
    width, streams, context = int(match[1]), match[2], match[3]
    names = [streams] if streams in ("rgb", "flow") else ["rgb", "flow"]
    return [f"{context}_{name}_{width // 2 if streams == 'concat' else width}" for name in names]


def is_possible(config: str, available_keys: Collection[str]) -> bool:
    return all(key in available_keys for key in keys(config))


def possible_configs(available_keys: Collection[str]) -> list[str]:
    """In the order of the paper's table, which ends with its best."""
    widths = sorted({int(match[2]) for key in available_keys if (match := _KEY.fullmatch(key))})
    configs = [
        f"{2 * width if streams == 'concat' else width}-{streams}-{context}"
        for width in widths
        for context in _CONTEXTS
        for streams in ("rgb", "flow", "sum", "concat")
    ]
    return [config for config in configs if is_possible(config, available_keys)]


def headline(configs: Collection[str]) -> str:
    """The config that a verdict is about. Names decide: choosing by error would flatter."""
    return max(configs, key=lambda name: (name.endswith("-sb"), int(name.partition("-")[0])))


def background_config(config: str, available_keys: Collection[str]) -> str:
    """The control's. A still has no flow, yet light shows in a clip's flow: so RGB stands in."""
    if not is_papers(config):
        return SCENE
    same = f"{config.rpartition('-')[0]}-bg"
    in_colour = same.replace("-flow-", "-rgb-")
    return in_colour if is_possible(in_colour, available_keys) else same


def features(config: str, vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    """`vectors` holds arrays named `{context}_{rgb or flow}_{width}`, a row for each clip."""
    if "+" in config:
        return np.hstack([features(part, vectors) for part in config.split("+")])
    parts = [vectors[key].astype(np.float32, copy=False) for key in keys(config)]
    return np.sum(parts, axis=0) if "-sum-" in config else np.hstack(parts)
