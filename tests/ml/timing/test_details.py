import pytest

from ml.timing import read_timing
from ml.timing.sexes import sexes_in_categories


def details(header, *cells):
    rows = [f"{bib};Runner {bib};{cell}" for bib, cell in enumerate(cells, start=1)]
    timing = read_timing("\n".join([f"Bib;Name;{header}", *rows]).encode())
    assert not timing.points
    return [runner.details for runner in timing.runners]


@pytest.mark.parametrize(
    ("header", "cells", "name", "values"),
    [
        ("Gender", ["M", "f", "Non-binary"], "sex", ["M", "F", "X"]),
        ("Sexo", ["H", "M"], "sex", ["M", "F"]),
        ("Sexe", ["H", "F"], "sex", ["M", "F"]),
        ("Geschlecht", ["m", "w", "d"], "sex", ["M", "F", "X"]),
        ("Age", ["41", "38.0", "0", "old"], "age", [41, 38, None, None]),
        ("Age", ["40-49", "60+"], "category", ["40-49", "60+"]),
        ("DOB", ["11/20/1986", "1990-01-02", "3.4.75"], "birth_year", [1986, 1990, 1975]),
        ("Born", ["30431", "1975", "19860420"], "birth_year", [1983, 1975, 1986]),
        ("Nationalité", ["FRA (France)", "NA", "-"], "country", ["FRA", "NA", None]),
        ("Division", ["9", "5"], "category", [None, None]),
        ("Phone", ["06 12 34 56 78"], "emergency_phone", [None]),
        (
            "Emergency contact",
            ["Sam, +1 (555) 010-9999", "06.12.34.56.78", "3.46001E+10"],
            "emergency_phone",
            ["+1 (555) 010-9999", "06.12.34.56.78", None],
        ),
    ],
)
def test_a_column_of_details(header, cells, name, values):
    assert [each.get(name) for each in details(header, *cells)] == values


@pytest.mark.parametrize(
    "sexes",
    [
        {"SE H": "M", "M1 F": "F", "M1-M2H": "M"},
        {"M40": "M", "W35": "F"},
        {"Senior Women": "F", "Senioren M30 (30-34 Jahre)": "M"},
        {"M40": None, "M50": None},
        {"Master A": None, "Master F": None},
    ],
)
def test_a_category_gives_the_sex_only_where_it_is_plain(sexes):
    assert sexes_in_categories(sexes) == {name: sex for name, sex in sexes.items() if sex}
