"""Which of a machine's video workers get its GPU."""

import ctypes
import logging
import subprocess
import sys
from pathlib import Path

from workers import capacity

logger = logging.getLogger(__name__)

# The CPU, in place of a GPU that failed its trial. The Status page warns of it.
CPU_FALLBACK = "cpu-fallback"
# In a process of its own, since the supervisor must neither load torch nor die with a driver.
_TRIAL = [sys.executable, "-m", "ml.encoders.backbones.gpu_trial"]
_TRIAL_SECONDS = 120


def video_devices(wanted: str, process_count: int) -> list[str]:
    """One for each process. Those that the card has no memory for work on the CPU."""
    if wanted == "cpu" or (wanted == "auto" and not _has_nvidia_driver()):
        return ["cpu"] * process_count
    card = "cuda" if wanted == "auto" else wanted
    free_bytes, failure = _tried(card)
    on_card = min(process_count, capacity.gpu_processes(free_bytes))
    if not on_card:
        failure = failure or f"The GPU {card} has only {free_bytes // 10**6} MB free"
        logger.warning("Video is processed on the CPU. %s", failure)
        return [CPU_FALLBACK] * process_count
    logger.info("%d of %d video workers use the GPU %s", on_card, process_count, card)
    return [card] * on_card + ["cpu"] * (process_count - on_card)


def _has_nvidia_driver() -> bool:
    """Spares every other machine the seconds that loading torch would add to its start."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def _tried(card: str) -> tuple[int, str]:
    """The card's free bytes, or 0 and why it cannot be used."""
    try:
        trial = subprocess.run(
            [*_TRIAL, card],
            cwd=Path(__file__).parents[1],
            capture_output=True,
            text=True,
            timeout=_TRIAL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return 0, f"The GPU {card} did not answer in {_TRIAL_SECONDS} s"
    except OSError as error:
        return 0, f"The GPU {card} could not be tried: {error}"
    if trial.returncode:
        # With torch's warnings, which name the cards that its build supports.
        return 0, trial.stderr.strip() or f"Trying the GPU ended with status {trial.returncode}"
    return int(trial.stdout.split()[-1]), ""
