import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from django.core.management.base import CommandError, CommandParser

from ml.encoders.backbones.batch import MOST_CLIPS
from ml.encoders.pipeline import embed_video, load_pipeline
from ml.encoders.recipe import BACKBONES, CONTEXTS, DETECTOR_FILES, FLOW_METHODS, obtain_recipe
from ml.errors import InputError
from ml.threads import core_count, mapped_ahead
from ml.tracking.targets import read_targets
from webapp.base.commands import BaseCommand, output_path
from webapp.footage.weight_folders import weight_folders


class Command(BaseCommand):
    help = "Embed the runner of interest of each video, one row a video."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("videos", nargs="+", metavar="VIDEO")
        parser.add_argument("--out", type=output_path, required=True, metavar="FILE.npz")
        parser.add_argument("--context", nargs="+", choices=CONTEXTS, default=["sb", "bg"])
        parser.add_argument("--weights", choices=DETECTOR_FILES)
        parser.add_argument("--backbone", choices=BACKBONES)
        parser.add_argument("--flow", choices=FLOW_METHODS, default="dis")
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

    def handle(self, *args: Any, **options: Any) -> None:
        names = list(dict.fromkeys(options["videos"]))
        contexts = list(dict.fromkeys(options["context"]))
        targets = read_targets(options["targets"], names) if options["targets"] else {}
        recipe = obtain_recipe(
            weight_folders(),
            weight_set=options["weights"],
            backbone=options["backbone"],
            flow=options["flow"],
            progress=self.show_progress,
        )
        pipeline = load_pipeline(recipe, weight_folders(), options["device"], options["precision"])
        self.stderr.write(f"Recipe {recipe.fingerprint}: {recipe.summary}", style_func=str)
        at_once = min(len(names), max(2, core_count() // 2), MOST_CLIPS)
        pipeline = replace(pipeline, clips_at_once=at_once)

        def attempt(name: str) -> dict[str, np.ndarray] | InputError:
            try:
                return embed_video(Path(name), contexts, targets.get(name), pipeline)
            except InputError as error:
                return error

        rows = {}
        # One video is decoded while another is embedded.
        results = mapped_ahead(attempt, names, at_once)
        for name, result in zip(names, results, strict=True):
            if isinstance(result, InputError):
                self.stderr.write(f"{name}: {result}")
            else:
                rows[name] = result
        if rows:
            keys = next(iter(rows.values()))
            arrays = {key: np.stack([row[key] for row in rows.values()]) for key in keys}
            arrays |= {
                "files": np.array([*rows]),
                "recipe": np.array(json.dumps(recipe.described())),
            }
            with options["out"].open("wb") as file:
                np.savez(file, allow_pickle=False, **arrays)
        if len(rows) < len(names):
            saved = f"the rest are in {options['out']}" if rows else "nothing was saved"
            raise CommandError(f"{len(names) - len(rows)} of {len(names)} left out; {saved}.")
