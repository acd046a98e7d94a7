import pytest

from ml.errors import InputError
from ml.tracking.targets import Target, read_targets

HEADER = "file;frame;left;top;width;height\n"


def read(tmp_path, rows):
    (tmp_path / "targets.csv").write_text(HEADER + rows)
    return read_targets(tmp_path / "targets.csv", ["hut/7.mp4", "lake/7.mp4"])


def test_a_row_names_a_video_by_the_end_of_its_path(tmp_path):
    assert read(tmp_path, "C:\\card\\hut\\7.mp4;3;10,5;20;30;40") == {
        "hut/7.mp4": Target(3, 10.5, 20, 30, 40)
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("7.mp4;3;10;20;30;40", "add the folder"),
        ("8.mp4;3;10;20;30;40", "none of these videos"),
        ("hut/7.mp4;0;10;20;30;40", "count from 1"),
        ("hut/7.mp4;3;1.300;20,5;30;40", "thousands or decimals"),
        ("hut/7.mp4;3;n/a;20;30;40", "row 2: left"),
    ],
)
def test_a_doubtful_row_is_refused_with_its_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, rows)
