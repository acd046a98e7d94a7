import numpy as np
import pytest
from django.core.management import CommandError, call_command

from ml import library, video
from ml.errors import InputError
from ml.tracking.motchallenge import read_tracks, track_files
from tests.ml.library.conftest import brightness, crossing, write_video


def embedded(videos, networks, **options):
    return library.embed(videos, contexts=[], encoders=[brightness], networks=networks, **options)


@pytest.mark.parametrize("fps", [10, 25, 60])
def test_the_boxes_follow_the_sources_own_frames(tmp_path, networks, fps):
    rows = crossing(2 * fps)
    path = write_video(tmp_path / "a.mp4", rows, fps)
    assert embedded(path, networks, tracks=rows).arrays["brightness"] > 250


def test_each_id_can_have_a_row_and_a_close_call_asks_for_one(tmp_path, networks):
    rows = crossing(40)
    path = write_video(tmp_path / "a.mp4", rows)
    both = np.vstack([rows, crossing(40, identity=9) + np.array([0, 0, 50, 0, 0, 0])])
    each = embedded(path, networks, tracks=both, track_id="all")
    assert each.files == [f"{path}#7", f"{path}#9"]
    assert each.arrays["brightness"].ravel() == pytest.approx([255, 0], abs=5)
    assert (
        "ids 7, 9 it is with --track-id"
        in embedded(path, networks, tracks=both).failures[str(path)]
    )


@pytest.mark.parametrize(
    ("shift", "message"),
    [
        ([20, 0, 0, 0], "in frame 50 is past the end of the video, which has 30 frames"),
        ([-1, 0, 0, 0], "count frames from 1"),
        ([0, 0, 600, 0], "outside the picture, which is 320 by 180"),
        ([0, 0, 0, -200], "outside the picture"),
    ],
)
def test_a_track_outside_its_video_is_refused(clips, networks, shift, message):
    np.savetxt(clips[0].with_suffix(".txt"), crossing(30) + np.r_[shift, 0, 0], "%d", ",")
    result = embedded(clips[:2], networks, tracks=clips[0].parent)
    assert message in result.failures[str(clips[0])]
    assert result.files == [str(clips[1])]


def test_masked_clips_are_saved_as_the_backbone_sees_them(clips, networks, tmp_path):
    embedded(clips[0], networks, tracks=tmp_path, save_masked=tmp_path / "masked")
    masked = library.mask(clips[0], tracks=clips[0].with_suffix(".txt"), networks=networks)
    path = tmp_path / "masked/sb/0.mp4"
    saved = np.array(list(video.frames(path, video.probe(path), (224, 224))))
    assert saved.shape == masked.shape == (30, 224, 224, 3)
    assert np.abs(saved.astype(int) - masked).mean() < 2


@pytest.mark.parametrize(
    "text",
    [
        "1,7,10.5,20,30,90,1,-1,-1,-1\n2,7,12,20,30,90,1,-1,-1,-1\n2,8,1,1,5,5,0,-1,-1,-1\n",
        "2 7 12 20 30 90\n1 7 10.5 20 30 90\n",
        "Tracks\n\nid;frame;bb_left;bb_top;bb_width;bb_height\r\n7;1;10,5;20;30;90\r\n7;2;12;20;30;90",
        "y,x,bb_height,bb_width,bb_top,bb_left,id,frame\n-1,-1,90,30,20,10.5,7,1\n0,0,90,30,20,12,7,2",
    ],
)
def test_tracks_are_read_as_trackers_write_them(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    expected = [[1, 7, 10.5, 20, 30, 90], [2, 7, 12, 20, 30, 90]]
    assert read_tracks(tmp_path / "a.txt").tolist() == expected


def test_a_folder_of_tracks_is_matched_by_name_and_never_by_guess(tmp_path):
    for name in ("RP1/7.txt", "seq/gt/gt.txt", "9.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = track_files(tmp_path, ["clips/RP1/7.mp4", "clips/RP2/7.mp4", "seq.avi"])
    assert found == {
        "clips/RP1/7.mp4": tmp_path / "RP1/7.txt",
        "seq.avi": tmp_path / "seq/gt/gt.txt",
    }
    with pytest.raises(InputError, match="could be the tracks of"):
        track_files(tmp_path, ["RP1/9.mp4", "RP2/9.mp4"])


@pytest.mark.parametrize("command", ["track", "embed"])
def test_a_forgotten_output_name_costs_no_video(clips, command):
    before = clips[0].read_bytes()
    with pytest.raises(CommandError, match="would replace the video"):
        call_command(command, "--out", clips[0], clips[1])
    with pytest.raises(InputError, match="would replace the video"):
        library.embed(clips[1], out=clips[0])
    assert clips[0].read_bytes() == before


def test_one_encoder_needs_no_list_and_an_id_is_a_number(clips, networks):
    given = {
        "contexts": [],
        "encoders": brightness,
        "tracks": clips[0].parent,
        "networks": networks,
    }
    assert list(library.embed(clips[0], **given).arrays) == ["brightness"]
    with pytest.raises(InputError, match='a number or "all"'):
        library.embed(clips[0], track_id="7", **given)
