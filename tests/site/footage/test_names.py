import unicodedata

import pytest

from ml.matching.names import NameReader
from webapp.races.models import RecordingPoint

POINTS = ["RP1", "RP2", "RP12", "Roque Nublo", "Garañón", "Hut", "Hut (lap 2)", "Km 84", "21"]
BIBS = ["417", "7", "007", "0", "00", "M4", "21", "84", "2"]


@pytest.mark.parametrize(
    ("name", "bib", "point"),
    [
        ("RP2/0417.mp4", "417", "RP2"),
        ("417_roque-nublo.MOV", "417", "Roque Nublo"),
        ("card 2/2024/rp 12/bib417 (1).mp4", "417", "RP12"),
        ("RoqueNublo_m4.mp4", "M4", "Roque Nublo"),
        (unicodedata.normalize("NFD", "Garañón/7.mp4"), "7", "Garañón"),
        ("GARANON/007.mp4", "007", "Garañón"),
        ("Hut/00.mp4", "00", "Hut"),
        ("hut lap 2/0.mp4", "0", "Hut (lap 2)"),
        ("417_hut_lap_2.mp4", "417", "Hut (lap 2)"),
        ("km84_417.mp4", "417", "Km 84"),
        ("21/21.mp4", "21", "21"),
        ("417/RP1.mp4", "417", "RP1"),
        ("RP1/2024-03-02 417.mp4", "417", "RP1"),
        ("RP1/999.mp4", "999", "RP1"),
        ("RP7/417.mp4", "417", None),
        # 07 could be 7 or 007, so it stays as written.
        ("RP1/07.mp4", "07", "RP1"),
        ("RP1/7_417.mp4", "", "RP1"),
        ("RP1_to_RP2/417.mp4", "417", None),
        ("RP1/IMG_0417.MOV", "", "RP1"),
        ("RP1/GOPR0417.MP4", "", "RP1"),
        ("RP1/C0007.MP4", "", "RP1"),
        ("RP1/00417.MTS", "", "RP1"),
        ("VID_20240302_101500.mp4", "", None),
    ],
)
def test_bib_and_point_are_read_or_left_open(name, bib, point):
    found_bib, found_point = NameReader([RecordingPoint(name=n) for n in POINTS], BIBS).read(name)
    assert (found_bib, found_point and found_point.name) == (bib, point)
