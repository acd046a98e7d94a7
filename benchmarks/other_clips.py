"""The `clip` benchmark on other kinds of simulated clip, none of which it was tuned on."""

from typing import Any

from benchmarks.clip import compare
from benchmarks.support.clips import Shot, clip_file

CPU_MINUTES = 10
_ROUNDS = 3
_SHOTS = {
    "1080p, another runner": Shot(501),
    "small runner": Shot(502, runner_share=0.15),
    "large runner": Shot(503, runner_share=0.85),
    "portrait": Shot(504, size=(1080, 1920), runner_share=0.4),
    "60 fps": Shot(505, bits_per_second=18_000_000, fps=60),
    "4K": Shot(506, size=(3840, 2160), bits_per_second=45_000_000),
}


def run() -> dict[str, Any]:
    results = {name: compare(clip_file(shot), rounds=_ROUNDS) for name, shot in _SHOTS.items()}
    results["1080p in fp32"] = compare(clip_file(Shot(501)), "fp32", _ROUNDS)
    return {name: result.pop("stages")["all"] | result for name, result in results.items()}
