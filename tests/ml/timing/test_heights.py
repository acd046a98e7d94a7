import pytest

from tests.ml.timing.samples import read

SAME_HEIGHTS = [
    "Point,km,Climb so far (m),Altitude (m)\nHut,10,1200,1500\nCol,20,1500,300\nEnd,30,2400,-20",
    "Punto;Km;D-;D+;Cota\nHut;10;0;1.200;1.500\nCol;20;1500;300;300,0\nEnd;30;1220;900;-20",
    "Name,Miles,Gain,Elev\nHut,6,3937 ft,1500m\nCol,12,4921 ft,300m\nEnd,19,7874 ft,−20m",
    "Name,Miles,Elevation loss (ft),Elevation gain (ft),Elevation (ft)\n"
    'Hut,6,0,"3,937","4,921"\nCol,12,9,984,984\nEnd,19,9,"2,953",-66',
]


@pytest.mark.parametrize("text", SAME_HEIGHTS)
def test_a_course_list_gives_climb_and_altitude(text):
    heights = [(round(each.climb_m), round(each.altitude_m)) for each in read(text).points]
    assert heights == [(1200, 1500), (1500, 300), (2400, -20)]


def test_heights_beside_miles_have_to_name_their_unit():
    timing = read("Name,Miles,Gain,Altitude (m)\nHut,6,3937,high\nEnd,19,7874,20")
    assert [(each.climb_m, each.altitude_m) for each in timing.points] == [(None, None), (None, 20)]
    assert sorted(problem.sentence for problem in timing.problems) == [
        '"high" is not a height.',
        'The heights under "Gain" are left out; add (m) or (ft) to that header.',
    ]
