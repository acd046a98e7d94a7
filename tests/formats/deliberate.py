"""What this version shows otherwise than each fixture's own did, on purpose.

Each entry has a pattern for the end of a path in the record, the recorded value and today's,
or `Near` in place of the two.
"""

from unittest.mock import ANY

ABSENT = "(absent)"


class Near:
    """Stands for both values: today's is within this share of the recorded one."""

    def __init__(self, share):
        self.share = share

    def holds(self, recorded, found):
        is_number = isinstance(found, int | float)
        return is_number and abs(found - recorded) <= self.share * recorded


_STUDY_FILES = [
    "baselines.csv",
    "crt-distribution.svg",
    "embeddings.npz",
    "growth-alone-by_runner.svg",
    "growth-cumulative-by_runner.svg",
    "labels.csv",
    "study.json",
    "table1.csv",
    "table2.csv",
    "tables-by_runner.tex",
]
_FOR_PRINT = {name.replace(".svg", suffix) for name in _STUDY_FILES for suffix in (".pdf", ".png")}

_SINCE_THE_FIRST_RELEASE = {
    "Any time at the last point finishes a runner.": [
        (r"(runners|timing_csv)/#\w+/[sS]tatus", "", "finished"),
    ],
    "A runner whose finish time was cleared is on course again.": [
        (r"(runners|timing_csv)/#19/[sS]tatus", "finished", ""),
        (r"forecasts/#19/has_finished", True, False),
        (r"forecasts/#19/arrivals", [], ANY),
        (r"Loop Hundred/forecasts/points/points/3/overdue", 1, 2),
    ],
    "A cancelled drop leaves no drop point.": [
        (r"runners/#9/drop_point", ANY, None),
        (r"timing_csv/#9/Drop point", "Col", ""),
    ],
    "A runner who was never seen dropped at the start, so that a later time shows.": [
        (r"runners/#30/drop_seconds", None, 0),
        (r"timing_csv/#30/Drop time \(elapsed\)", "", "0:00:00"),
    ],
    "A sighting before the start is no split.": [
        (r"sightings/\d+/standing", "open", "early"),
        (r"splits/#11 at \d+", ANY, ABSENT),
        (r"timing_csv/#11/Hut \(elapsed in\)", "-0:10:00", ""),
        (r"runners//times/0:10:00", True, ABSENT),
    ],
    "Of times that agree, the split is the most exact, from when the runner is next touched.": [
        (r"splits/#16 at \d+/in_seconds", 19000, 19030),
        (r"splits/#16 at \d+/in_sighting", ANY, ANY),
    ],
    "A doubt is the matcher's own, from a fixed list.": [
        (r"passages/\d+/doubt", "It was matched before", ""),
        (r"passages/\d+/doubt", "No bib could be read", "The bib and the time do not settle it"),
    ],
    "A set clock is tied to a passage that lies on its runner's split, which confirms that.": [
        (r"passages/(14|33)/verdict", "automatic", "confirmed"),
    ],
    "Each raw recording is opened again, since an Android file's stamp is its end.": [
        (r"jobs/#open_recording 1", ABSENT, ANY),
    ],
    "Undoing an import has a page that says what would go.": [
        (r"undo//status", 405, 200),
    ],
    "Review shows a passage itself, so that two reviewers get different ones.": [
        (r"/review//status", 302, 200),
    ],
    "The verdict is worded for a race director.": [
        (r"reports/\d+/evaluation/protocols/\w+/verdict/(finding|text|trust)", ANY, ANY),
    ],
    "Arrivals are corrected by what was learnt from other races.": [
        (r"Loop Hundred/forecasts/#\d*/arrivals/\d/(early|expected|late)_seconds", Near(0.05)),
    ],
    "A study's figures come as PDF and PNG too.": [
        (r"studies/\d+/files", _STUDY_FILES, sorted({*_STUDY_FILES, *_FOR_PRINT})),
    ],
    "The leaderboard has a row for each runner, and Pine Ridge's times once that is chosen.": [
        (r"/races/6/leaderboard//times/([89]|1[012]):\d\d:\d\d", True, ABSENT),
    ],
    "The public page leaves out a prediction that is out of range.": [
        (r"/results/6//times/19:34:03", True, ABSENT),
    ],
    "Tables have come, moved or been filled.": [
        (r"rows/(auth.Permission|contenttypes.ContentType|board.TimingStamp)", ANY, ANY),
        (r"rows/races.Split", 103, 102),
        (r"rows/jobs.Job", 9, 10),
    ],
}
CHANGES = {"first-release": _SINCE_THE_FIRST_RELEASE}

# Rebuilding runs the matcher, which the fixtures' waiting job has not yet done for this camera.
MATCHED_ANEW = [
    (r"Night .*/cameras/\d+/clock_offset_seconds", 0, ANY),
    (r"Night .*/passages/\d+/(clock_time|doubt|candidates.*)", ANY, ANY),
]
# The matcher weighs a runner without a split by their forecast.
REBUILT = {
    "first-release": [
        (r"Loop .*/passages/(11|30)/candidates/\d/chance", 0.16, 0.17),
        # Runners-up with the same small chance change places. Their chances are still compared.
        (r"Loop .*/passages/\d+/candidates/[123]/runner", ANY, ANY),
    ]
}
