from webapp.footage.models.clips import DOUBTS, Clip, Track, packed_floats
from webapp.footage.models.recordings import FILE_NAME_LENGTH, Piece, Recording, RecoveredIndex
from webapp.footage.models.scans import LONGEST_RACE_SECONDS, CameraSetup, Passage, Scan, ScanPart
from webapp.footage.models.statements import DELETED_KEPT_FOR, Deletion, Erasure, Statement
from webapp.footage.models.uploads import SpentUpload, Upload

__all__ = [
    "DELETED_KEPT_FOR",
    "DOUBTS",
    "FILE_NAME_LENGTH",
    "LONGEST_RACE_SECONDS",
    "CameraSetup",
    "Clip",
    "Deletion",
    "Erasure",
    "Passage",
    "Piece",
    "Recording",
    "RecoveredIndex",
    "Scan",
    "ScanPart",
    "SpentUpload",
    "Statement",
    "Track",
    "Upload",
    "packed_floats",
]
