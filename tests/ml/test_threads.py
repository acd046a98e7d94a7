import threading
from itertools import count

import pytest

from ml.threads import mapped_ahead


def test_results_keep_their_order_though_the_first_finishes_last():
    second_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_done.wait(30)
        second_done.set()
        return -number

    assert list(mapped_ahead(work, range(20), threads=2)) == [-number for number in range(20)]


def test_only_a_few_items_are_drawn_ahead():
    items = count()
    assert next(mapped_ahead(str, items, threads=2)) == "0"
    assert next(items) <= 5


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(mapped_ahead(lambda number: 1 / number, [2, 1, 0, 3], threads=2))
