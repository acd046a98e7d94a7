import numpy as np
import pytest

from ml.errors import InputError
from ml.route import gpx as reader
from ml.route.joining import course_line
from tests.ml.route.drawn import circle, fix, gpx, hill, straight, track, waypoint

HILL = hill()


def line_of(content, race_km=None):
    return course_line(reader.read_gpx(content), race_km)


def figures(line):
    return line.length_km, line.altitude_m[0], line.altitude_m[-1], line.climb_m[-1]


SAME_HILL = {
    "plain": gpx(track(HILL)),
    "segments": gpx(track(HILL[:100], HILL[99:250], HILL[250:])),
    "a paused watch": gpx(track(HILL[:200], HILL[210:])),
    "shuffled and turned": gpx(track(HILL[:100], HILL[250:][::-1], HILL[99:251])),
    "stages": gpx(track(HILL[:200], name="Day 1"), track(HILL[199:], name="Day 2")),
    "a route": gpx("<rte>", *(fix("rtept", each) for each in HILL), "</rte>"),
    "a route and its track": gpx("<rte>", fix("rtept", (5, 5)) * 2, "</rte>", track(HILL)),
    "no position at first": gpx(track(HILL)).replace(
        b"<trkseg>", b'<trkseg><trkpt lat="0" lon="0"/>'
    ),
    "a lost altitude": gpx(track(HILL)).replace(b"<ele>700.0", b"<ele>-32768"),
    "0 for lost altitudes": gpx(track(np.r_[HILL[:200], HILL[200:230] * [1, 1, 0], HILL[230:]])),
    "decimal commas": gpx(track(HILL)).replace(b".0</ele>", b",0</ele>"),
    "UTF-16": gpx(track(HILL)).decode().encode("utf-16"),
    "a mark and blank lines": b"\xef\xbb\xbf" + gpx(track(HILL)).replace(b"\n", b"\r\n\r\n"),
    "GPX 1.0": gpx(track(HILL)).replace(b"GPX/1/1", b"GPX/1/0"),
}


@pytest.mark.parametrize("spelling", SAME_HILL)
def test_one_course_reads_the_same_however_it_was_saved(spelling):
    assert figures(line_of(SAME_HILL[spelling])) == pytest.approx((40, 200, 800, 1000), rel=0.01)


def test_a_beach_stays_at_sea_level():
    beach = np.c_[HILL[:, :2], np.maximum(1000 - HILL[:, 2], 0)]
    assert line_of(gpx(track(beach))).altitude_m.min() == 0


def test_noise_in_the_altitude_is_no_climb():
    flat = straight((0, 0, 500), (0, 20, 500), 2000)
    flat[:, 2] += np.random.default_rng(0).normal(0, 2, 2000)
    assert line_of(gpx(track(flat))).climb_m[-1] < 15


def test_reversing_turns_descent_into_climb():
    assert figures(line_of(SAME_HILL["plain"]).reversed()) == pytest.approx(
        (40, 800, 200, 400), rel=0.03
    )


@pytest.mark.parametrize("fixes", [HILL[:, :2], HILL * (1, 1, 0)])
def test_a_file_without_elevation_still_has_an_outline(fixes):
    line = line_of(gpx(track(fixes)))
    assert (round(line.length_km), line.has_heights, line.as_json()["climb_m"]) == (40, False, [])


def test_a_course_may_cross_the_date_line():
    line = line_of(gpx(track(straight((0, 0), (30, 0)), origin=(0, 179.9))))
    assert (round(line.length_km), round(np.ptp(line.longitude), 2)) == (30, 0.27)


def test_of_an_events_courses_the_one_of_the_races_length_is_taken():
    content = gpx(track(HILL, name="Long"), track(circle(20), name="Short"))
    assert [round(line_of(content, km).length_km) for km in (42, 21)] == [40, 20]
    with pytest.raises(InputError, match=r"several tracks \(Long, Short\)"):
        line_of(content)


def test_a_loop_begins_at_its_start_waypoint():
    line = line_of(gpx(waypoint("Start", circle()[200]), track(circle())))
    assert (line.is_loop, round(line.length_km), line.altitude_m[0]) == (True, 20, 400)


REFUSED = {
    "only waypoints": gpx(waypoint("Hut", (0, 1)), waypoint("Finish", (0, 9))),
    "has no track": gpx(),
    "not a GPX file": b"Bib,Name\n1,A",
    "not a GPX": b'<kml xmlns="http://www.opengis.net/kml/2.2"/>',
    "cut short or broken on line 7": b"\n".join(gpx(track(HILL)).split(b"\n")[:7]),
    "do not meet": gpx(track(HILL[:100], HILL[200:])),
    "shorter than 100 m": gpx(track(straight((0, 0), (0, 0.05)))),
    "not on Earth": gpx('<trk><trkseg><trkpt lat="4500000" lon="300000"/></trkseg></trk>'),
    "DOCTYPE": b'<!DOCTYPE gpx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><gpx>&b;</gpx>',
    "nested more than": gpx("<a>" * 50, "</a>" * 50),
    "too large": gpx(track(*[HILL[:2]] * (reader.MAX_SEGMENTS + 1))),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_used_names_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        line_of(REFUSED[cause])


def test_a_huge_file_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(reader, "_Collector", None)
    with pytest.raises(InputError, match="too large"):
        reader.read_gpx(b"<" * (reader.MAX_TAGS + 1))
