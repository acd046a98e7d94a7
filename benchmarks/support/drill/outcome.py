"""`python -m` this beside a site, for all that came of each upload, free of ids and times."""

import hashlib
import json
from collections import defaultdict
from typing import Any

import django


def _digest(content: bytes | memoryview) -> str:
    return hashlib.sha256(content).hexdigest()


def _result(clip: Any) -> dict[str, Any]:
    from webapp.analysis.models import Analysis, unpacked

    in_use = Analysis.objects.filter(race=clip.race).values("model")
    return {
        "original": _digest(clip.recording.file.read()),
        "match": [clip.bib, clip.point and clip.point.name],
        "doubt": clip.doubt,
        "tracks": [
            {"start": track.start_frame, "boxes": _digest(track.boxes), "own": track == clip.track}
            | {n: _digest(file.read()) for n in track.PREVIEWS if (file := getattr(track, n))}
            for track in clip.recording.tracks.all()
        ],
        "embeddings": [
            {name: _digest(array.tobytes()) for name, array in unpacked(row.vectors).items()}
            for row in clip.embeddings.order_by("context")
        ],
        "predictions": list(
            clip.predictions.filter(model__in=in_use).values_list(
                "crt_seconds", "low_seconds", "high_seconds", "combined_seconds"
            )
        ),
    }


def results() -> dict[str, list[dict[str, Any]]]:
    """By the name that it was uploaded under."""
    from webapp.footage.models import Clip

    found = defaultdict(list)
    for clip in Clip.objects.filter(recording__is_live=False):
        found[clip.recording.name].append(_result(clip))
    return found


if __name__ == "__main__":
    django.setup()
    print(json.dumps(results()))
