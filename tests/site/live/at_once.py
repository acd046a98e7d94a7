"""Two cameras and two workers at once on Postgres. `test_statements_on_postgres.py` runs this."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import OperationalError, connection

from tests.site.footage import painted
from tests.site.live.steps import fall_silent, pieces_of, seconds_by_bib
from webapp.actions.live import add_piece, live_camera
from webapp.footage.models import Passage
from webapp.jobs.models import Queue
from workers import claims, runner


@pytest.fixture
def jobs_follow_their_table():
    """In place of a check that knows of one job at a time."""


def test_nobody_is_lost_and_nothing_deadlocks(transactional_db, race, live, footage, pieces):
    errors, is_over = [], Event()

    def watched(execute, statement, *rest):
        try:
            result = execute(statement, *rest)
        except OperationalError as error:
            # A worker would put its job back, and so hide a deadlock.
            errors.append(str(error))
            raise
        # Long enough for a piece to come while a scan is being saved.
        time.sleep(0.3 if statement.startswith('UPDATE "footage_scan" SET "part_count"') else 0)
        return result

    def on_a_thread(function, *arguments):
        with connection.execute_wrapper(watched):
            function(*arguments)
        connection.close()

    def film(camera, own):
        for piece in own:
            add_piece(race, camera, piece)
            time.sleep(0.5)

    def keep_working():
        while not is_over.wait(0.01):
            if job := claims.claim_next(Queue.VIDEO):
                runner.run(job)

    other = live_camera(live.camera.place, "Left", "Left"), pieces_of(footage, pieces[0].starts_at)
    with ThreadPoolExecutor() as pool:
        working = [pool.submit(on_a_thread, keep_working) for _ in range(2)]
        filming = [pool.submit(on_a_thread, film, *each) for each in ((live, pieces), other)]
        failures = [each.exception() for each in filming]
        is_over.set()
    assert not any([*errors, *failures, *(each.exception() for each in working)]), errors
    fall_silent()
    assert seconds_by_bib().keys() == painted.COLOURS.keys() and Passage.objects.count() == 8
