from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from ml.doubts import Doubt
from ml.matching.assignment import NOBODY, chances
from ml.matching.clock import estimate_offset
from ml.matching.evidence import Seen, Visit
from ml.matching.joint import match
from ml.tracking.appearance import unit


def clothes(number):
    return unit(np.random.default_rng(number).random(60) ** 6)


def seen(seconds, bib=None, *, wears=0, clock_is_set=True, settled=None):
    return Seen(seconds, clock_is_set, {bib: 0.85} if bib else {}, clothes(wears), settled)


# A field that sets the scene: well read, well timed and far from the passages under test.
FIELD = [Visit(number, str(number), 60.0 * number) for number in range(110, 130)]
FIELD_SEEN = [seen(visit.seconds, visit.bib, wears=visit.runner) for visit in FIELD]


def matched(passages, visits, worn=None):
    return match([*passages, *FIELD_SEEN], [*visits, *FIELD], worn or {})[: len(passages)]


ROWS = st.lists(st.dictionaries(st.integers(0, 3), st.floats(-4, 9)), min_size=1, max_size=4)


@given(ROWS)
def test_chances_equal_those_from_trying_every_assignment(rows):
    options = [{**row, NOBODY: 0.0} for row in rows]
    totals = {
        choice: sum(row[column] for row, column in zip(options, choice, strict=True))
        for choice in product(*options)
        if all(choice.count(column) == 1 for column in set(choice) - {NOBODY})
    }
    for index, found in enumerate(chances(rows)):
        best = [max(t for choice, t in totals.items() if choice[index] == c) for c in found]
        assert set(found) == set(options[index])
        assert list(found.values()) == pytest.approx(softmax(best), abs=1e-3)


def test_a_hidden_bib_is_named_by_its_split_and_by_who_is_left_in_the_pack():
    visits = [Visit(1, "501", 100), Visit(2, "502", 100), Visit(3, "503", 900)]
    found = matched([seen(100.1), seen(100.2, "501"), seen(900.3)], visits)
    assert [each.visit for each in found] == [1, 0, 2]


def test_two_hidden_bibs_abreast_go_to_review_until_their_clothes_are_known():
    visits = [Visit(1, "501", 100), Visit(2, "502", 100)]
    pair = [seen(100.0, wears=2), seen(100.1, wears=1)]
    assert [each.doubt for each in matched(pair, visits)] == [Doubt.CLOSE_CALL] * 2
    worn = {visit.runner: clothes(visit.runner) for visit in visits + FIELD}
    assert [each.visit for each in matched(pair, visits, worn)] == [1, 0]


def test_settling_one_of_a_pair_settles_the_other():
    visits = [Visit(1, "501", 100), Visit(2, "502", 100)]
    assert matched([seen(100, settled=1), seen(100.1)], visits)[1].visit == 0


def test_a_pacer_beside_a_hidden_bib_is_not_guessed():
    assert all(each.doubt for each in matched([seen(100), seen(100.3)], [Visit(1, "501", 100)]))


def test_a_faint_reading_does_not_make_a_pacer_a_likelier_runner():
    visits = [Visit(1, "501", 100)]
    (plain,), (creased,) = (
        matched([Seen(102, True, read, clothes(0))], visits) for read in ({}, {"2": 0.05})
    )
    assert creased.candidates[0][1] <= plain.candidates[0][1]


def test_a_bib_that_is_not_on_the_start_list_goes_to_review_but_a_fragment_does_not():
    visits = [Visit(1, "501", 100), Visit(2, "738", 900)]
    stranger, fragment = matched([seen(100, "999"), seen(900, "38")], visits)
    assert (stranger.doubt, stranger.candidates[0][0]) == (Doubt.NOT_LISTED, 0)
    assert fragment.visit == 1


def test_a_track_with_two_runners_bibs_on_it_goes_to_review():
    mixed = Seen(100, True, {"501": 0.45, "738": 0.4}, clothes(0))
    (found,) = matched([mixed], [Visit(1, "501", 100), Visit(2, "738", 103)])
    assert found.doubt == Doubt.TWO_BIBS


def test_a_runner_is_matched_once_however_often_their_bib_is_read():
    found = matched([seen(100, "501"), seen(400, "501")], [Visit(1, "501", 100)])
    assert [each.visit for each in found] == [0, None]


def test_a_forecast_ranks_candidates_and_names_nobody_by_itself():
    visits = [Visit(1, "501", 5000, 60), Visit(2, "502", 130, 60)]
    (hidden,) = matched([seen(100)], visits)
    assert (hidden.doubt, hidden.candidates[0][0]) == (Doubt.NO_EVIDENCE, 1)
    assert matched([seen(100, "502")], visits)[0].visit == 1


def test_races_that_share_a_bib_and_laps_of_one_runner_are_told_apart_by_time():
    visits = [Visit(1, "7", 100), Visit(1, "7", 2000), Visit(2, "7", 900)]
    found = matched([seen(2000, "7"), seen(900, "7"), seen(100, "7")], visits)
    assert [each.visit for each in found] == [1, 2, 0]


def test_untimed_laps_follow_in_order_once_all_of_them_are_seen():
    laps = [Visit(1, "501"), Visit(1, "501")]
    assert matched([seen(100, "501")], laps)[0].doubt == Doubt.WHICH_LAP
    assert [m.visit for m in matched([seen(900, "501"), seen(100, "501")], laps)] == [1, 0]
    assert all(m.doubt for m in matched([seen(100, "501"), seen(103, "501")], laps))


def test_a_runner_who_walks_by_again_is_a_repeat():
    found = matched([seen(100, "501"), seen(400, "501")], [Visit(1, "501", 100)])
    assert [each.doubt for each in found] == [None, Doubt.REPEAT]


def test_an_unchecked_clock_names_nobody():
    (found,) = match([seen(100, clock_is_set=False)], [Visit(1, "501", 100)], {})
    assert found.doubt == Doubt.NO_EVIDENCE


@pytest.mark.parametrize(("resolution", "tolerance"), [(1, 0.5), (60, 10)])
def test_the_offset_survives_laps_misreadings_and_coarse_splits(resolution, tolerance):
    rng = np.random.default_rng(0)
    times = np.sort(rng.uniform(0, 7200, (30, 2)))
    visits = [
        Visit(runner, str(runner), resolution * round(seconds / resolution))
        for runner, laps in enumerate(times)
        for seconds in laps
    ]
    bibs = [runner if runner % 6 else runner + 1 for runner in range(30)]
    passages = [seen(laps[1] - 3723, str(bib)) for bib, laps in zip(bibs, times, strict=True)]
    assert estimate_offset(passages, visits).seconds == pytest.approx(3723, abs=tolerance)


def test_runners_who_disagree_give_no_offset():
    visits = [Visit(number, str(number), 1000.0 * number**2) for number in range(5)]
    assert estimate_offset([seen(0, visit.bib) for visit in visits], visits) is None


def test_a_cyclist_at_a_runners_shoulder_is_no_rival_and_never_takes_a_name():
    visits = [Visit(1, "501", 100), Visit(2, "502", 900)]
    beside, alone = (replace(seen(seconds), is_cyclist=True) for seconds in (100.0, 900.0))
    found = matched([seen(100.2), beside, alone], visits)
    assert [each.visit for each in found] == [0, None, None]
    assert found[2].doubt == Doubt.CYCLIST
    assert matched([seen(100.2), seen(100.0)], visits)[0].visit is None


def test_a_forecast_completes_a_half_hidden_bib_unless_two_runners_fit():
    half_hidden = replace(seen(5000), confidences={"84": 0.4, "73": 0.3})
    due, later = Visit(1, "8473", 5100, 120), Visit(2, "8415", 5000, 120)
    assert matched([half_hidden], [due, later])[0].candidates[0][0] == 0
    mostly = replace(half_hidden, confidences={"847": 0.8})
    assert matched([mostly], [due, Visit(2, "8479", 20000, 120)])[0].visit == 0
    assert matched([mostly], [due, Visit(2, "8479", 5200, 120)])[0].visit is None
    assert matched([mostly], [Visit(1, "8473")])[0].visit is None


def test_of_two_listed_bibs_the_one_that_explains_every_view_is_taken():
    creased = replace(seen(5000), confidences={"884": 0.33, "804": 0.3, "384": 0.2})
    [found] = matched([creased], [Visit(1, "804", 5000, 300), Visit(2, "884", 5000, 300)])
    assert found.candidates[0][0] == 1
    assert found.candidates[0][1] > 0.75
