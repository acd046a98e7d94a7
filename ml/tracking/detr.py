"""People in a frame, by DETR: the detector of the `hub` weights."""

import re
from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig
from transformers.utils import logging

from ml.errors import InputError
from ml.tracking.detection import SCORE_FLOOR, with_bicycles, without_overlaps
from ml.weights.checkpoints import IMAGENET_MEAN, IMAGENET_STD, read_tensors

_PERSON, _TWO_WHEELERS = [1], [2, 4]
_BACKBONE = "model.backbone.conv_encoder.model."


def _renamed(key: str) -> str:
    """The checkpoint names its ResNet as timm does; transformers' own ResNet needs no timm."""
    if not key.startswith(_BACKBONE):
        return key
    kinds = {"conv": "convolution", "bn": "normalization"}
    name = key.removeprefix(_BACKBONE)
    name = re.sub(r"^(conv|bn)1", lambda m: f"embedder.embedder.{kinds[m[1]]}", name)
    name = re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", name)
    name = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{kinds[m[1]]}", name)
    name = name.replace("downsample.0", "shortcut.convolution")
    return _BACKBONE + name.replace("downsample.1", "shortcut.normalization")


class Detr:
    long_side = 416
    frame_step = 5
    confident_score = 0.7

    def __init__(self, path: Path, device: str) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
        tensors = {_renamed(key): value for key, value in read_tensors(path).items()}
        model, report = DetrForObjectDetection.from_pretrained(
            None, config=config, state_dict=tensors, output_loading_info=True
        )
        # transformers fills what is missing with random values.
        if report["missing_keys"]:
            raise InputError(f"{path} is not a DETR ResNet-50 checkpoint; download it again.")
        self._model = model.eval().to(device, memory_format=torch.channels_last)
        self._device = device

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        torch.set_num_threads(1)
        scale = self.long_side / max(rgb.shape[:2])
        resized = cv2.resize(rgb, None, fx=scale, fy=scale)
        pixels = (torch.from_numpy(resized) / 255 - IMAGENET_MEAN) / IMAGENET_STD
        output = self._model(pixel_values=pixels[None].permute(0, 3, 1, 2).to(self._device))
        chances = output.logits[0].softmax(-1).cpu().numpy()
        boxes = output.pred_boxes[0].cpu().numpy() * np.tile(rgb.shape[1::-1], 2)
        centres, halves = boxes[:, :2], boxes[:, 2:] / 2

        def found(kinds: list[int]) -> np.ndarray:
            scores = chances[:, kinds].max(1)
            detections = np.c_[centres - halves, centres + halves, scores]
            return without_overlaps(detections[scores > SCORE_FLOOR])

        return with_bicycles(found(_PERSON), found(_TWO_WHEELERS))
