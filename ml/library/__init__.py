"""Splitsight as a library, without the site. See docs/reference/library.md."""

from ml.encoders.embeddings import Embeddings
from ml.encoders.interface import Shot
from ml.encoders.onnx_encoder import OnnxEncoder
from ml.errors import InputError
from ml.library.models import Prediction, Predictions, fit, predict, study
from ml.library.networks import Networks
from ml.library.videos import embed, mask, track
from ml.regression.model_file import Model
from ml.study.labelling import Row, read_timing
from ml.tracking.targets import Target

__all__ = [
    "Embeddings",
    "InputError",
    "Model",
    "Networks",
    "OnnxEncoder",
    "Prediction",
    "Predictions",
    "Row",
    "Shot",
    "Target",
    "embed",
    "fit",
    "mask",
    "predict",
    "read_timing",
    "study",
    "track",
]
