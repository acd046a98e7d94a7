import json

import pytest
from django.core.management import CommandError, call_command

CLOCK_TIMES = (
    "Bib,Name,Hut In,Hut Out,Finish\n007,Runner A,23:00,23:10,04:00\n8,Runner B,?!x,,DNF\n"
)


@pytest.fixture
def run(tmp_path, capsys):
    def run(*options, text=CLOCK_TIMES):
        path = tmp_path / "splits.csv"
        path.write_text(text)
        call_command("read_timing", path, *options)
        return capsys.readouterr().out

    return run


def test_it_prints_splits_as_json(run):
    assert json.loads(run("--json", "--start", "2024-10-26T22:00[Europe/Paris]")) == {
        "points": ["Hut", "Finish"],
        "runners": [
            {
                "bib": "007",
                "name": "Runner A",
                "status": "finished",
                "splits": [
                    {"point": "Hut", "in": 3600, "out": 4200},
                    {"point": "Finish", "in": 7 * 3600, "out": None},
                ],
            },
            {"bib": "8", "name": "Runner B", "status": "DNF", "splits": []},
        ],
        "problems": ['Row 3, column 3 (C): "?!x" at Hut is not a time.'],
    }


def test_it_prints_a_summary_with_the_answers_given(run):
    options = [
        "--start",
        "2024-06-01T22:00",
        "--point-name",
        "Hut=Col",
        "--column",
        "Finish=ignored",
    ]
    assert "Points: Col\nRunners: 2" in run(*options, "--time-kind", "clock")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], r"when did the race start \(answer with --start ISO\)\?"),
        (["--start", "noon"], "is not a date and time"),
        (["--column", "Bib"], "--column takes HEADER=MEANING"),
    ],
)
def test_it_names_the_option_that_is_needed(run, options, message):
    with pytest.raises(CommandError, match=message):
        run(*options)


def test_it_refuses_a_missing_file(tmp_path):
    with pytest.raises(CommandError, match="cannot be read"):
        call_command("read_timing", tmp_path / "missing.csv")


def test_it_shows_the_columns_when_it_must_ask_what_they_are(run):
    text = "Név;Rajtszám;Idő\nRunner A;138;1:10:00"
    with pytest.raises(CommandError, match=r"--column HEADER=MEANING(.|\n)*Rajtszám +ignored +138"):
        run(text=text)
    assert "Columns left out: Név." in run("--column", "Rajtszám=bib", text=text)
