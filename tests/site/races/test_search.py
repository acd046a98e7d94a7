import pytest

from webapp.races.search import runners_matching


@pytest.mark.parametrize(
    ("query", "bibs"),
    [
        ("nunez", ["1"]),
        ("NÚÑEZ ángel", ["1"]),
        ("soren", ["m2"]),
        ("M2", ["m2"]),
        ("ирина", ["3"]),
        ("%", []),
        ("", ["1", "3", "m2"]),
    ],
)
def test_search_ignores_case_accents_and_word_order(race, query, bibs):
    for bib, name in [("1", "Ángel Núñez"), ("m2", "Søren"), ("3", "Ирина")]:
        race.runners.create(bib=bib, name=name)
    assert [each.bib for each in race.runners.filter(runners_matching(query))] == bibs
