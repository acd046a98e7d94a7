import pytest

from ml.errors import InputError
from ml.timing.passings import read_chip_list


@pytest.mark.parametrize(
    "text",
    [
        "Chip,Bib\nzab7,007\nZAB8,8",
        "Chips 2026\r\n\r\nName;Dorsal;Transponder code\r\nA;007;ZAB7\r\n;;\r\nB;8;ZAB8\r\n",
        "007\tZAB7\n8\tZAB8",
        "ZAB7;007\nZAB8;8",
        'Chip;Bib\n-;-\nZAB7;="007"\nZAB8;8.0\nn/a;9',
    ],
)
def test_a_chip_list_reads_alike_however_it_is_saved(text):
    assert read_chip_list(text.encode(), {"007", "8"}) == {"ZAB7": "007", "ZAB8": "8"}


@pytest.mark.parametrize("text", ["58003.0;1000.0\n58004.0;1204.0", "58.003;1.000\n58.004;1.204"])
def test_chips_and_bibs_that_a_spreadsheet_formatted_as_numbers_are_plain_again(text):
    assert read_chip_list(text.encode(), {"1000", "1204"}) == {"58003": "1000", "58004": "1204"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7,8\n8,7", "Head one column"),
        ("Chip,Bib\nA,7\na,8", "two bibs"),
        ("Chip,Bib\n1.23457E+11,7", "rounded"),
    ],
)
def test_an_ambiguous_chip_list_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_chip_list(text.encode(), {"7", "8"})
