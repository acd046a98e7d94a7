"""The options with which `embed` and `predict` say how to find and encode each runner."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ml.encoders.recipe import BACKBONES, DETECTOR_FILES, FLOW_METHODS
from ml.library import Networks
from webapp.footage.weight_folders import weight_folders

_NETWORKS = ("weights", "backbone", "flow", "device", "precision")


def track_id(text: str) -> int | str:
    return text if text == "all" else int(text)


def add_video_options(parser: ArgumentParser) -> None:
    parser.add_argument("--weights", choices=DETECTOR_FILES)
    parser.add_argument("--backbone", choices=BACKBONES)
    parser.add_argument("--flow", choices=FLOW_METHODS)
    parser.add_argument("--device", default="auto", help="cpu, cuda or cuda:N")
    parser.add_argument(
        "--precision",
        choices=["auto", "fp32"],
        default="auto",
        help="auto takes 16 bits where the device has them, which moves values by about 1%%",
    )
    parser.add_argument(
        "--targets",
        type=Path,
        metavar="FILE.csv",
        help="who the runner is: columns file, frame, left, top, width and height",
    )
    parser.add_argument(
        "--tracks",
        type=Path,
        metavar="PATH",
        help="your own MOTChallenge tracks: a file, or a folder of files named as the videos are",
    )
    parser.add_argument(
        "--track-id",
        type=track_id,
        metavar="N|all",
        help="the runner's id in the tracks; all gives each id a row, called VIDEO#ID",
    )
    parser.add_argument(
        "--encoder",
        dest="encoders",
        action="append",
        default=[],
        metavar="ENCODER",
        help="your own: FILE.onnx, FILE.py:NAME or MODULE:NAME; repeat the option for more",
    )


def video_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """The options as arguments of `ml.library.embed` and `ml.library.predict`."""
    networks = Networks(**{name: options[name] for name in _NETWORKS}, folders=weight_folders())
    names = ("targets", "tracks", "track_id", "encoders")
    return {name: options[name] for name in names} | {"networks": networks}


def left_out(failed: int, done: int, outcome: str) -> CommandError:
    return CommandError(f"{failed} of {failed + done} left out; {outcome}.")
