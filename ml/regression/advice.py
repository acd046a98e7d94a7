"""A verdict for a race director: what the estimate reads, how far off it is, and its use.

A study gives researchers the same verdict in the words of `ml.regression.verdict`.
"""

from collections.abc import Sequence

from ml.language import gettext
from ml.regression.verdict import CLIPS_TO_JUDGE, RUNNERS_TO_JUDGE, Leads

# An estimate with more than this share of a guess's error tells little about one clip.
_ROUGH_SHARE = 0.5


def _source(kind: str, own_arrays: Sequence[str]) -> str:
    """The first half of the first sentence."""
    if kind == "too_few":
        return gettext("There are too few clips to tell what the estimate reads")
    if kind == "nothing":
        return gettext("Nothing shows that the estimate reads anything in the video")
    if kind == "scenery":
        return gettext("The estimate reads the time of day from the light and the scene")
    if own_arrays:
        return gettext("The estimate reads the picture, with your own {names}").format(
            names=", ".join(own_arrays)
        )
    if kind == "runner":
        return gettext("The estimate reads the runner, and not just the light")
    if kind == "both":
        return gettext("The estimate reads the time of day from the light, and the runner too")
    return gettext("The estimate reads the picture, which may mean the light or the runner")


def _use(kind: str, is_rough: bool) -> str:
    if kind == "too_few":
        return gettext(
            "Do not rely on it until {clips} clips of {runners} runners have been tested."
        ).format(clips=CLIPS_TO_JUDGE, runners=RUNNERS_TO_JUDGE)
    if kind == "nothing":
        return gettext("Do not rely on it; go by the splits.")
    if is_rough:
        return gettext(
            "Take it as a rough guide for a runner who has no split, and not as a time or a sign "
            "of how they are doing."
        )
    return gettext(
        "Use it to spot a wrong split or bib, or to place a runner whose time was missed, but not "
        "as an official time or a sign of how they are doing."
    )


def _in_words(minutes: float) -> str:
    if round(minutes) < 2:
        return gettext("under 2 minutes")
    return gettext("{minutes} minutes").format(minutes=round(minutes))


def worded(
    kind: str, leads: Leads, model_minutes: float, own_arrays: Sequence[str] = ()
) -> dict[str, str]:
    """In the reader's language. `finding` is `text` without its figures."""
    guess_minutes = model_minutes + leads["model_over_median"]["minutes"]
    is_rough = model_minutes > _ROUGH_SHARE * guess_minutes
    source, use = _source(kind, own_arrays), _use(kind, is_rough)
    text = gettext(
        "{source}: it is off by {error} on average, where guessing the usual time is off by "
        "{guess}. {sentence}"
    ).format(
        source=source, error=_in_words(model_minutes), guess=_in_words(guess_minutes), sentence=use
    )
    trust = "none" if kind in ("too_few", "nothing") else "rough" if is_rough else "good"
    return {"kind": kind, "trust": trust, "finding": f"{source}. {use}", "text": text}
