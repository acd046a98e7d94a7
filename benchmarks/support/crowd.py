"""Visitors who ask for one page without a pause. They run in a process that has no Django."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

_VISITORS = 8


def statuses_of_a_crowd(port: int, path: str, seconds: float) -> list[int]:
    def visit(_: int) -> list[int]:
        statuses = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            while time.perf_counter() < end:
                connection.request("GET", path)
                response = connection.getresponse()
                response.read()
                statuses.append(response.status)
        return statuses

    end = time.perf_counter() + seconds
    with ThreadPoolExecutor(_VISITORS) as pool:
        return [status for each in pool.map(visit, range(_VISITORS)) for status in each]
