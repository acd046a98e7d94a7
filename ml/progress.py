from collections.abc import Callable

from ml.language import gettext_noop

# Called with a stage's name and the share of that stage done, from 0 to 1. It may raise, which
# is how a caller cancels the work.
Progress = Callable[[str, float], None]
# Called with a line that the user should read while the work goes on.
Say = Callable[[str], None]

# The one stage that callers treat differently, since other work waits for it.
DOWNLOADING = gettext_noop("Downloading {name}")


def no_progress(stage: str, share_done: float) -> None:
    """The default for callers that do not watch."""
