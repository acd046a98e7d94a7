import math
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.timing.cells import plain_seconds
from ml.timing.time_cells import Form, format_duration, parse_time, split_pair

ten_days = st.integers(0, 10 * 86400)


@pytest.mark.parametrize(
    ("text", "form", "seconds"),
    [
        ("46:42:40", Form.DURATION, 168160),
        ("0:43:01,36", Form.DURATION, 2581.36),
        ("12h34", Form.DURATION, 45240),
        ("12 h 34 min", Form.DURATION, 45240),
        ("12H34'56''", Form.DURATION, 45296),
        ("34'56\"", Form.DURATION, 2096),
        ("90 min", Form.DURATION, 5400),
        ("17:30.5", Form.DURATION, 1050.5),
        ("1d 02:30:15", Form.DURATION, 95415),
        ("1 day, 2:30:15", Form.DURATION, 95415),
        ("1j 02h30", Form.DURATION, 95400),
        ("1.02:30:15", Form.DURATION, 95415),
        ("1900-01-01 02:30:15", Form.DURATION, 95415),
        ("１:０２:０３", Form.DURATION, 3723),
        ("13:07", Form.SHORT, 47220),
        ("15,93", Form.NUMBER, 15.93),
        ("1.234,5", Form.NUMBER, 1234.5),
        ("12:05 AM", Form.CLOCK, 300),
        ("12:05:10 p.m.", Form.CLOCK, 43510),
        ("Sa. 14:30", Form.CLOCK, 52200),
        ("14.30 Uhr", Form.CLOCK, 52200),
        ("2 janv. 1970 01:00", Form.DATED, 90000),
    ],
)
def test_it_reads(text, form, seconds):
    assert parse_time(text)[:2] == (form, pytest.approx(seconds))


@pytest.mark.parametrize(
    "text",
    [
        *("", "-", "--:--", "1:75:00", "1:00:60", "12h75", "-03:56:59", "+1:03:58", "1:2", "h"),
        *("4:56 min/km", "13:00 PM", "2024-02-30 10:00", "2024-06-01 25:00", "nan", "inf", "5k"),
    ],
)
def test_it_refuses(text):
    assert parse_time(text) is None


@given(st.integers(0, 10 * 86400 * 1000))
def test_what_is_formatted_is_read_back(milliseconds):
    seconds = milliseconds / 1000
    assert parse_time(format_duration(seconds)).seconds == pytest.approx(seconds, abs=1e-6)


@given(
    ten_days,
    st.sampled_from(
        [
            "{hours:02}:{m:02}:{s:02}",
            "{hours}h{m:02}m{s:02}s",
            "{hours}h{m:02}'{s:02}\"",
            "{hours} h {m} min {s} s",
            "{d}d {h:02}:{m:02}:{s:02}",
            "{d} days, {h}:{m:02}:{s:02}",
        ]
    ),
)
def test_every_spelling_gives_the_same_duration(seconds, spelling):
    hours, m, s = seconds // 3600, seconds // 60 % 60, seconds % 60
    text = spelling.format(hours=hours, d=hours // 24, h=hours % 24, m=m, s=s)
    assert parse_time(text)[:2] == (Form.DURATION, seconds)


@given(
    st.integers(0, 40 * 365 * 86400),
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%S",
            "%Y/%m/%d %H:%M:%S",
            "%d.%m.%Y %H:%M:%S",
            "%m/%d/%y %I:%M:%S %p",
            "%a %d %b %Y %H:%M:%S",
            "%B %d, %Y %H:%M:%S",
        ]
    ),
)
def test_every_spelling_gives_the_same_date(seconds, spelling):
    moment = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    time = parse_time(moment.strftime(spelling), month_first=spelling.startswith("%m"))
    assert time[:3] == (Form.DATED, moment.timestamp(), None)


@given(st.text() | st.text("0123456789:.,-/+ hmsdTZape'", max_size=25))
def test_any_text_is_a_finite_time_or_none(text):
    time = parse_time(text)
    assert time is None or (abs(time.seconds) < float("inf") and any(map(str.isalnum, text)))


def test_it_reads_offsets_from_utc():
    suffixes = ["Z", "+05:30", " -0700", " UTC", ""]
    offsets = [parse_time(f"2024-06-01T10:00:00{each}").utc_offset_seconds for each in suffixes]
    assert offsets == [0, 19800, -25200, 0, None]


def test_it_splits_a_pair():
    assert split_pair("08:06:00-08:11:00") == ("08:06:00", "08:11:00")
    assert split_pair("Sat 8:06AM / --:--") == ("Sat 8:06AM", "--:--")
    assert split_pair("--:---08:11:00") == ("--:--", "08:11:00")
    assert split_pair("2024-06-01T10:00:00-07:00") is None


def test_a_column_read_at_once_agrees_with_its_cells_read_one_by_one():
    chance = random.Random(0)

    def text():
        parts = [f"{chance.randrange(10 ** chance.randint(1, 5))}", *[""] * 3]
        parts[1:3] = (f":{chance.randrange(65):02}" for _ in range(2))
        parts[3] = chance.choice(["", ".", ","]) + "".join(chance.choices("0123456789", k=10))
        whole = "".join(parts[:3]) + parts[3][: chance.choice([0, chance.randrange(12)])]
        at = chance.randrange(2 * len(whole))
        return whole[:at] + chance.choice(["", "", ":", "é", "/", "5", " "]) + whole[at + 1 :]

    texts = ["", ":", "DNF", *(text() for _ in range(3000)), "1:"]
    for cell, seconds in zip(texts, plain_seconds(texts).tolist(), strict=True):
        if re.fullmatch(r"\d{1,4}:[0-5]\d:[0-5]\d([.,]\d{1,9})?", cell):
            assert parse_time(cell) == (Form.DURATION, seconds, None, ())
        else:
            assert math.isnan(seconds), cell
