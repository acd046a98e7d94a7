"""What a live camera found, beside what an upload of the same footage gives."""

from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.tracking.detection import load_detector
from ml.video import FPS
from webapp.footage.clocks import measured_stretches
from webapp.footage.weight_folders import obtain_detector
from webapp.live.models import LiveCamera


def against_an_upload() -> dict[str, int]:
    """Each run of the one camera's files is scanned whole, as an upload is."""
    detector, uploaded, live = load_detector(obtain_detector(None, no_progress)), set(), set()
    for index, scans in enumerate(measured_stretches(LiveCamera.objects.get().camera)):
        stretch = Stretch([(each.recording.source, each.info) for each in scans])
        found, _ = scan_stretch(stretch, detector, Rules())
        uploaded |= {(index, each.start_frame, round(each.seconds, 2)) for each, _ in found}
        for scan, frames in zip(scans, stretch.file_frames, strict=True):
            for start, seconds in scan.passages.values_list("track__start_frame", "seconds"):
                live.add((index, frames.start + start, round(frames.start / FPS + seconds, 2)))
    return {"live_passages": len(live), "uploaded": len(uploaded), "equal": len(live & uploaded)}
