import csv
import io
from dataclasses import replace
from itertools import islice, pairwise

import av
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ml import weights
from ml.simulator import (
    film,
    labels_csv,
    plan_race,
    stage_passage,
    stage_together,
    timing_csv,
    true_boxes,
    write_clip,
)
from ml.simulator.backdrop import light_scenery
from ml.simulator.camera import LEVEL
from ml.simulator.gait import worn
from ml.simulator.pose import Bone, moving_pose
from ml.simulator.recording import plan_recording
from ml.tracking.detection import load_detector

HOUR = 3600
CROWD = plan_race(6, runners=600)


def first_frame(scene):
    return next(film(scene))


def deserted(scene):
    return replace(scene, runners=(), bystanders=())


def difference(one, other):
    return np.abs(one.astype(int) - other).max(axis=-1)


def passages_of(race, bib):
    return [passage for passage in race.passages if passage.bib == bib]


def test_the_seed_decides_the_race():
    assert plan_race(1) == plan_race(1)
    assert timing_csv(plan_race(1)) != timing_csv(plan_race(2))


@pytest.mark.parametrize(("runners", "points"), [(18, 3), (300, 25), (1200, 2)])
def test_splits_are_those_of_an_ultra(runners, points):
    race = plan_race(3, runners=runners, points=points, trouble_share=0)
    crt = {(passage.bib, passage.point): passage.crt_seconds for passage in race.passages}
    hours = np.array([[crt[r.bib, p.name] for p in race.points] for r in race.runners]) / HOUR

    assert len({passage.file for passage in race.passages}) == runners * points
    assert race.start.utcoffset() is not None
    assert all(one.km < other.km for one, other in pairwise(race.points))
    assert (np.diff(hours) > 0).all()
    assert 8 < hours.min() < 9
    assert 18 < hours.max() < 22
    assert (hours[:, 0].argsort() != hours[:, -1].argsort()).any(), "nobody overtakes"


@pytest.mark.parametrize(
    "size", [{"runners": 0}, {"points": 0}, {"points": 26}, {"clip_seconds": 0}, {"cloud": 2}]
)
def test_an_impossible_race_is_refused(size):
    with pytest.raises(ValueError, match=r"race|clip"):
        plan_race(1, **size)


def test_the_timing_file_holds_every_split():
    race = plan_race(4, trouble_share=0.5)
    rows = {row["Bib"]: row for row in csv.DictReader(io.StringIO(timing_csv(race)))}

    assert timing_csv(race).startswith("Bib,Name,Pine Ridge,Falcon Pass,Old Quarry\n")
    assert [row["Name"] for row in rows.values()] == [f"Runner {r.bib}" for r in race.runners]
    assert (
        sum(not row["Old Quarry"] for row in rows.values())
        == sum(bool(r.dropped_at) for r in race.runners)
        > 0
    )
    for passage in race.passages:
        hours, minutes, seconds = rows[passage.bib][passage.point].split(":")
        assert len(minutes) == len(seconds) == 2
        assert int(hours) * HOUR + int(minutes) * 60 + int(seconds) == passage.crt_seconds


def test_the_switches_leave_the_splits_alone():
    assert timing_csv(plan_race(5)) == timing_csv(plan_race(5, fatigue=False, daylight=False))


def test_a_run_wears_as_the_published_figures_say_and_then_no_more():
    def changes(name):
        styles = (runner.style for runner in CROWD.runners)
        return (
            np.array([getattr(worn(s, 20, True), name) / getattr(s.run, name) for s in styles]) - 1
        )

    assert abs(changes("cadence_spm").mean()) < 0.03
    assert -0.27 <= changes("step_m").min() < changes("step_m").max() <= -0.1
    assert changes("bounce_m").mean() == pytest.approx(-0.116, abs=0.02)
    assert changes("bounce_m").std() == pytest.approx(0.105, abs=0.02)
    assert all(worn(r.style, 14, True) == worn(r.style, 22, True) for r in CROWD.runners)


def test_more_and_more_people_walk_and_runners_differ_widely():
    shares = [
        np.mean(
            [each.gait.is_running for each in CROWD.passages if each.crt_seconds // HOUR in span]
        )
        for span in (range(8, 11), range(15, 24))
    ]
    cadences = [each.cadence_spm for each in CROWD.passages if each.gait.is_running]
    assert shares[1] + 0.1 < shares[0] < 0.7
    assert np.ptp(np.percentile(cadences, (5, 95))) > 25


def test_trouble_shows_in_the_gait_first_and_then_in_a_slow_leg_or_a_drop():
    calm = plan_race(6, runners=600, trouble_share=0)
    usual = {each.file: each.crt_seconds for each in calm.passages}
    troubled = {each.bib for each in CROWD.passages if each.in_trouble}
    dropped = {runner.bib for runner in CROWD.runners if runner.dropped_at}
    assert len(troubled) == 48
    assert set() < dropped < troubled
    assert not any(each.in_trouble for each in calm.passages)
    for bib in troubled:
        own = passages_of(CROWD, bib)
        first = next(index for index, each in enumerate(own) if each.in_trouble)
        assert own[first].crt_seconds == usual[own[first].file]
        assert own[first].gait.speed_mps < 0.9 * CROWD.runner(bib).style.walk.speed_mps
        assert all(each.crt_seconds > usual[each.file] + 600 for each in own[first + 1 :])
        assert (len(own) < 3) == (bib in dropped)


def test_exaggerated_fatigue_wears_down_every_part_of_the_gait():
    race = plan_race(6, fatigue="exaggerated", trouble_share=0)
    fading = ("cadence_spm", "step_m", "foot_lift_m", "bounce_m", "arm_swing_degrees", "speed_mps")
    for runner in race.runners:
        for earlier, later in pairwise(passages_of(race, runner.bib)):
            assert later.gait.lean_degrees > earlier.gait.lean_degrees
            assert all(getattr(later.gait, name) < getattr(earlier.gait, name) for name in fading)


def test_another_edition_has_the_same_course_with_another_field_and_weather():
    one, other = plan_race(2), plan_race(2, edition=1)
    assert [(p.seed, p.view) for p in one.points] == [(p.seed, p.view) for p in other.points]
    assert one.runners != other.runners
    assert one.light(one.points[0], 14 * HOUR) != other.light(other.points[0], 14 * HOUR)


def test_the_command_writes_clips_timing_and_truth_into_an_empty_folder_only(tmp_path):
    options = ("--runners", "1", "--points", "1", "--clip-seconds", "0.2")
    call_command("simulate", tmp_path, *options)
    race = plan_race(1, runners=1, points=1, clip_seconds=0.2)
    [row], [passage] = csv.DictReader(io.StringIO(labels_csv(race))), race.passages
    assert (tmp_path / "labels.csv").read_text() == labels_csv(race)
    assert (tmp_path / "timing.csv").read_text() == timing_csv(race)
    assert (tmp_path / row["file"]).exists()
    assert float(row["speed_mps"]) == pytest.approx(passage.gait.speed_mps, abs=0.001)
    with pytest.raises(CommandError, match="not empty"):
        call_command("simulate", tmp_path, *options)


def test_a_raw_recording_has_single_file_cyclists_and_then_headlamps():
    crossings = plan_recording(3, CROWD.start).crossings
    in_file = sum(
        other.seconds - one.seconds < 3 and abs(one.across_m - other.across_m) < 0.2
        for one, other in pairwise(crossings)
    )
    assert in_file > 20
    assert {each.runner.bib for each in crossings if each.runner.look.bicycle} == {""}
    assert crossings[-1].headlamp
    assert not all(each.headlamp for each in crossings)


def test_without_fatigue_a_runner_gives_no_hint_of_their_time():
    race = plan_race(7, runners=600, fatigue=False)
    runners = {runner.bib: runner for runner in race.runners}
    crt = [passage.crt_seconds for passage in race.passages]
    traits = [
        (p.cadence_spm, p.gait.speed_mps, runners[p.bib].look.girth, int(p.bib))
        for p in race.passages
    ]

    assert len({(passage.bib, passage.gait) for passage in race.passages}) == len(runners)
    assert np.abs(np.corrcoef(crt, np.transpose(traits))[0, 1:]).max() < 0.12


@pytest.mark.parametrize("daylight", [True, False])
def test_only_daylight_lets_the_clock_into_the_picture(daylight):
    race = plan_race(8, daylight=daylight, cloud=0)
    night, morning, noon = (
        first_frame(stage_passage(race, replace(race.passages[0], crt_seconds=hours * HOUR)))
        for hours in (7, 11, 16)
    )
    if daylight:
        assert night[:100].mean() < 25 < night[250:].mean(), "only the ground is floodlit"
        assert morning.mean() == pytest.approx(noon.mean(), rel=0.1), "exposure is automatic"
    else:
        assert np.array_equal(night, noon)


def test_shadows_move_with_the_sun_and_the_camera_is_nudged():
    race = plan_race(8, cloud=0)
    point, scenery = race.points[0], stage_passage(race, race.passages[0]).scenery
    morning, afternoon = (
        light_scenery(scenery, race.light(point, hours * HOUR), LEVEL).sunlit < 128
        for hours in (12, 19)
    )
    assert (morning & afternoon).sum() < 0.5 * (morning | afternoon).sum()
    assert 1 < len({race.aim(point, minutes * 60) for minutes in range(0, 1200, 10)}) < 20


def test_each_point_has_its_own_scenery():
    race = plan_race(9, daylight=False)
    passages = passages_of(race, race.runners[0].bib)
    views = [first_frame(deserted(stage_passage(race, passage))) for passage in passages]
    assert all(difference(one, other).mean() > 15 for one, other in pairwise(views))


def test_an_empty_scene_changes_only_by_sensor_noise():
    race = plan_race(9)
    one, other = islice(film(deserted(stage_passage(race, race.passages[0]))), 2)
    assert 1 < difference(one, other).mean() < 6


@pytest.mark.parametrize("is_running", [True, False])
def test_a_planted_foot_does_not_slide(is_running):
    runner = CROWD.runners[0]
    gait, look = worn(runner.style, 10, is_running), runner.look
    stance_seconds = gait.stance_share * 120 / gait.cadence_spm
    ankle_m = [
        gait.speed_mps * seconds + look.height_m * moving_pose(gait, look, seconds)[Bone.FOOT, 2]
        # At landing the leg is at full stretch, and later the heel is off the ground.
        for seconds in stance_seconds * np.linspace(0.15, 0.55, 10)
    ]
    assert np.ptp(ankle_m) < 0.01


@pytest.mark.parametrize("index", [0, 25, -1])
def test_the_head_bobs_at_the_stated_cadence(index):
    race = plan_race(11, clip_seconds=5)
    scene = stage_passage(race, race.passages[index])
    top, seconds = true_boxes(scene, scene.runners[0])[:, 1], scene.frame_seconds
    bob = (top - np.polyval(np.polyfit(seconds, top, 3), seconds)) * np.hanning(len(top))
    cadences = np.arange(70, 220, 0.5)
    power = np.abs(np.exp(2j * np.pi * np.outer(cadences / 60, seconds)) @ bob)
    assert cadences[power.argmax()] == pytest.approx(race.passages[index].cadence_spm, abs=1.5)


def test_the_true_box_fits_the_drawn_runner():
    race = plan_race(12, daylight=False, clip_seconds=1)
    scene = stage_passage(race, race.passages[0])
    runner = scene.runners[0]
    # Two opposite colourings cast the same shadow, so they differ only on the body.
    cloth = ("skin", "hair", "shirt", "sleeves", "shorts", "socks", "shoes", "pack", "cap")
    looks = (replace(runner.look, **dict.fromkeys(cloth, (grey,) * 3)) for grey in (0, 255))
    films = (film(replace(scene, runners=(replace(runner, look=look),))) for look in looks)

    errors = []
    for box, dark, pale in zip(true_boxes(scene, runner), *films, strict=True):
        rows, columns = np.nonzero(difference(dark, pale) > 50)
        errors.append(np.abs(box - (columns.min(), rows.min(), columns.max(), rows.max())).max())
    assert np.median(errors) < 3


def test_runners_go_by_in_full_view_of_each_camera_while_the_marshal_stays():
    race = plan_race(13, runners=3)
    for passage in race.passages:
        scene = stage_passage(race, passage)
        runner, marshal = (true_boxes(scene, actor) for actor in scene.runners + scene.bystanders)
        heights = runner[:, 3] - runner[:, 1]

        assert ((runner > 0) & (runner < (640, 360, 640, 360))).all(axis=1).mean() > 0.5
        assert heights.min() > 75
        assert (heights[-1] > 1.3 * heights[0]) == (race.point(passage.point).view != "side-on")
        assert 0.5 < np.ptp(marshal, axis=0).max() < 15


def test_two_runners_abreast_are_of_a_size_and_apart():
    race = plan_race(14)
    scene = stage_together(race, race.passages[:2])
    one, other = (true_boxes(scene, runner) for runner in scene.runners)
    ratio = (one[:, 3] - one[:, 1]) / (other[:, 3] - other[:, 1])

    assert 0.75 < ratio.mean() < 1.33
    assert np.abs(one - other)[:, [0, 2]].mean(axis=1).min() > 30


@pytest.mark.parametrize("race_hours", [8, 10.3, 16], ids=["night", "dawn", "noon"])
def test_a_real_detector_finds_the_runner(paper_models, race_hours):
    detector = load_detector(paper_models / "yolox_nano.onnx")
    race = plan_race(17)
    scene = stage_passage(race, replace(race.passages[20], crt_seconds=race_hours * HOUR))
    views = zip(film(scene), true_boxes(scene, scene.runners[0]), strict=True)

    found = []
    for frame, box in islice(views, 0, None, 4):
        people = detector(frame)
        people = people[people[:, 4] > detector.confident_score]
        found.append((np.abs(people[:, :4] - box).max(axis=1) < 0.2 * (box[3] - box[1])).any())
    assert np.mean(found) > 0.85


@pytest.mark.parametrize("name", ["yolox_nano.onnx", "detr-resnet-50.safetensors"])
def test_each_detector_sees_a_bicycle_under_a_rider_alone(paper_models, weights_downloads, name):
    detector = load_detector(weights.obtain(name, weights.Folders(weights_downloads, paper_models)))
    race = plan_race(17)
    scene = stage_passage(race, replace(race.passages[20], crt_seconds=16 * HOUR))
    [runner] = scene.runners
    rider = replace(runner, look=replace(runner.look, poles=False, bicycle=(200, 30, 30)))

    on_foot, riding = (
        detector(next(islice(film(replace(scene, runners=(each,), bystanders=())), 30, None)))[0, 5]
        for each in (runner, rider)
    )
    assert on_foot < 0.1 and riding > 0.6


def test_a_clip_is_h264_and_shows_the_scene(tmp_path):
    race = plan_race(15, clip_seconds=1.2)
    passage = race.passages[30]
    write_clip(race, passage, tmp_path / passage.file)

    with av.open(tmp_path / passage.point / f"{passage.bib}.mp4") as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.average_rate) == ("h264", 25)
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(stream)])
    assert frames.shape == (30, 360, 640, 3)
    assert difference(frames[0], first_frame(stage_passage(race, passage))).mean() < 7


def test_a_clip_is_the_same_whatever_was_written_before(tmp_path):
    race = plan_race(16, clip_seconds=0.6)
    for name, index in (("first", 0), ("other", 1), ("again", 0)):
        write_clip(race, race.passages[index], tmp_path / name)
    first, other, again = ((tmp_path / name).read_bytes() for name in ("first", "other", "again"))
    assert first == again != other
