from webapp.races.models.events import (
    MOST_KM,
    NAME_LENGTH,
    Camera,
    Event,
    Place,
    Race,
    RecordingPoint,
    Route,
    Side,
    Wave,
)
from webapp.races.models.runners import BIB_LENGTH, PHONE, Runner
from webapp.races.models.times import Sighting, Split, TimingImport, TimingStamp, crt_seconds

__all__ = [
    "BIB_LENGTH",
    "MOST_KM",
    "NAME_LENGTH",
    "PHONE",
    "Camera",
    "Event",
    "Place",
    "Race",
    "RecordingPoint",
    "Route",
    "Runner",
    "Side",
    "Sighting",
    "Split",
    "TimingImport",
    "TimingStamp",
    "Wave",
    "crt_seconds",
]
