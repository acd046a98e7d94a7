"""No page or list asks the database once for each row."""

from collections import Counter
from functools import partial

from benchmarks.support.busy_race import busy_race
from benchmarks.support.tour import Tour, queries_of
from webapp.accounts.models import Team
from webapp.actions.publishing import drop_cached_pages
from webapp.races.stamps import renew_stamp

# Well under the 25 points and the rows of any list.
MOST_REPEATS = 4
KEY_USE = 'UPDATE "api_key"'


def queries_by_address(runners):
    """With nothing kept, which is when a page asks the most."""
    tour, found = Tour(busy_race(Team.objects.create(name="Team"), runners)), {}
    for address in tour.addresses():
        renew_stamp(tour.race)
        drop_cached_pages(tour.race)
        filters = tuple(part.partition("=")[0] for part in address.query.split("&"))
        # Now and then a request also writes down how often its key was used.
        queries = [each for each in queries_of(partial(tour.get, address)) if KEY_USE not in each]
        found[address.name, filters] = max(found.get((address.name, filters), []), queries, key=len)
    return found


def test_no_page_or_list_makes_more_queries_for_a_larger_race(db):
    small, large = queries_by_address(50), queries_by_address(110)
    shared = small.keys() & large.keys()
    assert len(shared) > 150
    counts = {key: (len(small[key]), len(large[key])) for key in shared}
    assert {key: (few, many) for key, (few, many) in counts.items() if many > few} == {}
    repeats = {key: max(Counter(own).values(), default=0) for key, own in large.items()}
    assert {key: count for key, count in repeats.items() if count > MOST_REPEATS} == {}
