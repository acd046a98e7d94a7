"""A config such as `2048-concat-sb` names the features that a regressor gets."""

from collections.abc import Mapping

import numpy as np


def default_config(width: int) -> str:
    """The paper's best: both streams' pooled features, over the still background."""
    return f"{2 * width}-concat-sb"


def features(config: str, vectors: Mapping[str, np.ndarray]) -> np.ndarray:
    """`vectors` holds arrays named `{context}_{rgb or flow}_{width}`, a row for each clip."""
    width, streams, context = config.split("-")
    if streams == "concat":
        return np.hstack([vectors[f"{context}_{s}_{int(width) // 2}"] for s in ("rgb", "flow")])
    if streams == "sum":
        return vectors[f"{context}_rgb_{width}"] + vectors[f"{context}_flow_{width}"]
    return vectors[f"{context}_{streams}_{width}"]
