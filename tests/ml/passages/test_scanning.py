"""Video files through the scan, with the real detector."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import av
import numpy as np
import pytest

from benchmarks import club_run
from benchmarks.support.raw_scores import matched_scores
from ml import video
from ml.scanning import parts
from ml.scanning.camera_time import camera_time, follows
from ml.scanning.passing import find_passages
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.long_take import write_recording
from ml.simulator.recording import plan_recording
from ml.tracking.detection import load_detector
from ml.video.source import looks_whole
from tests.shared_data import shared

STARTS_AT = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)
PLAN = plan_recording(8, STARTS_AT, seconds=44, runners=6, lapping=2)


@pytest.fixture(scope="module")
def detector(paper_models):
    return load_detector(paper_models / "yolox_nano.onnx")


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    path = tmp_path_factory.mktemp("raw") / "raw.mp4"
    write_recording(PLAN, path)
    return path


def scan(path, detector):
    return scan_stretch(Stretch([(path, video.probe(path, allow_damage=True))]), detector, Rules())


def remuxed(source, path):
    with av.open(source) as reading, av.open(path, "w") as writing:
        stream = writing.add_stream_from_template(reading.streams.video[0])
        for packet in reading.demux(video=0):
            if packet.size:
                packet.stream = stream
                writing.mux(packet)
    return path


@pytest.mark.parametrize("part_seconds", [12, 10])
def test_a_recording_in_parts_gives_everyone_once_and_names_nobody_wrongly(
    filmed, detector, monkeypatch, part_seconds
):
    monkeypatch.setattr(parts, "PART_SECONDS", part_seconds)
    found, lost = scan(filmed, detector)
    figures = matched_scores(PLAN, found)
    assert (figures["found_share"], figures["extra_share"], figures["wrong_share"]) == (1, 0, 0)
    assert figures["automatic_share"] >= 0.75
    assert figures["largest_time_error_seconds"] <= 1
    # The mat drops each fraction, so a clock that is set by it runs half a second behind.
    offset_seconds = -PLAN.clock_error_seconds - 0.5
    assert figures["estimated_offset_seconds"] == pytest.approx(offset_seconds, abs=1)
    assert lost == []


def test_the_detector_dozes_while_only_marshals_are_in_view(detector, tmp_path, monkeypatch):
    write_recording(replace(PLAN, crossings=(), seconds=20), tmp_path / "quiet.mp4")
    looks, detect = [], parts.detect
    monkeypatch.setattr(parts, "detect", lambda *given: looks.append(given[1]) or detect(*given))
    assert scan(tmp_path / "quiet.mp4", detector) == ([], [])
    assert sum(seconds > 5 for seconds in looks) <= 8


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_damage_in_the_middle_loses_only_its_own_stretch(filmed, detector, tmp_path, suffix):
    path = remuxed(filmed, tmp_path / f"damaged{suffix}")
    with av.open(path) as container:
        packets = [p for p in container.demux(video=0) if p.size]
        start, stop = packets[18 * 25].pos, packets[19 * 25 + 20].pos
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(stop - start))
    found, lost = scan(path, detector)
    assert lost == [pytest.approx((18, 20), abs=0.5)]
    instants = [passing.seconds for passing, _ in found]
    assert instants == pytest.approx([crossing.seconds for crossing in PLAN.crossings], abs=1)


def test_a_copy_that_stopped_early_gives_what_it_holds(filmed, detector, tmp_path):
    content = filmed.read_bytes()
    (tmp_path / "half.mp4").write_bytes(content[: len(content) // 2])
    found, [(start, end)] = scan(tmp_path / "half.mp4", detector)
    assert (start, end) == pytest.approx((22, 44), abs=3)
    assert len(found) == sum(crossing.seconds < start for crossing in PLAN.crossings)
    assert looks_whole(filmed)
    assert not looks_whole(tmp_path / "half.mp4")


@pytest.mark.parametrize("suffix", [".ts", ".mkv"])
def test_a_late_window_needs_no_index_and_no_decoding_from_the_start(filmed, tmp_path, suffix):
    path = remuxed(filmed, tmp_path / f"copy{suffix}")
    info = video.probe(path)
    assert 5 < next(video.decoded(path, info, 41)).seconds <= 41
    frames = (next(video.frames(p, video.probe(p), (320, 180), 41 * 25)) for p in (path, filmed))
    assert np.array_equal(*frames)


@pytest.mark.parametrize("name", ["sprint_a3", "sprint_a6", "track_single_pass"])
def test_each_real_single_runner_is_one_passage(name, detector):
    [(passing, reading)], _ = scan(shared(f"footage/running/{name}.mp4"), detector)
    assert passing.start_seconds <= passing.seconds <= passing.end_seconds
    assert reading.bib is None


def test_most_of_a_real_crowd_get_a_passage_of_their_own(detector):
    path = shared("footage/running/club_run_toward_camera.mp4")
    part = parts.scan_part(path, info := video.probe(path), 0, detector)
    figures = club_run.scores([*find_passages([(0, part)], [range(info.frame_count)], Rules())])
    assert figures["missed"] <= 7
    assert figures["change_person"] <= 2
    assert figures["doubled"] <= 1


def test_a_files_own_time_is_read_and_a_mere_date_is_not(filmed):
    assert camera_time(filmed, UTC) == PLAN.camera_time
    assert camera_time(shared("footage/formats/mjpeg_camera.avi"), UTC) is None
    path = shared("footage/formats/iphone6_rotated.mov")
    with av.open(path) as container:
        written_at = datetime.fromisoformat(container.metadata["creation_time"])
    assert written_at - camera_time(path, UTC) == timedelta(seconds=17)


def test_files_follow_whether_stamped_at_the_start_at_the_end_or_all_alike():
    first, second = (video.VideoInfo(640, 360, 640, 360, s, 0) for s in (600.4, 200))
    joined = [gap for gap in (0, 100, 200, 600, 610) if follows(gap, first, second)]
    assert joined == [0, 200, 600]
    assert not follows(600, first, replace(second, width=320))
