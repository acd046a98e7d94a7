from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from ml import library
from ml.encoders.recipe import CONTEXTS
from ml.library.videos import USUAL_CONTEXTS
from webapp.base.commands import BaseCommand, output_path
from webapp.management.video_options import add_video_options, left_out, video_arguments


class Command(BaseCommand):
    help = "Embed the runner of interest of each video, one row a video."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("videos", nargs="+", metavar="VIDEO")
        parser.add_argument("--out", type=output_path, required=True, metavar="FILE.npz")
        parser.add_argument(
            "--context",
            nargs="*",
            choices=CONTEXTS,
            default=USUAL_CONTEXTS,
            help="with no value, only your own encoders run",
        )
        parser.add_argument(
            "--save-masked", type=Path, metavar="FOLDER", help="also save the masked clips"
        )
        add_video_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        embeddings = library.embed(
            options["videos"],
            contexts=options["context"],
            out=options["out"],
            save_masked=options["save_masked"],
            progress=self.show_progress,
            say=self.note,
            **video_arguments(options),
        )
        if embeddings.failures:
            saved = f"the rest are in {options['out']}" if embeddings.files else "nothing was saved"
            raise left_out(len(embeddings.failures), len(embeddings.files), saved)
