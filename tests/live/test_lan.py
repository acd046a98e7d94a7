"""A phone on the laptop's network. Both ends are on loopback, where `--host` encrypts too."""

import sqlite3
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from subprocess import PIPE

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.support.servers import MANAGE, running
from tests.live.servers import environment, eventually, free_port, program, site_alone
from tests.live.steps import sign_in
from tests.live.test_station import open_a_station, record

NAME = "laptop.test"


@contextmanager
def phone(profile, laptop_address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=program("chromium"),
            args=[f"--host-resolver-rules=MAP {NAME} {laptop_address}, MAP * ~NOTFOUND"],
            viewport={"width": 390, "height": 800},
            # As its owner would, at the warning.
            ignore_https_errors=True,
        )
        yield browser.new_page()
        browser.close()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_bibs_typed_before_the_site_was_encrypted_still_arrive(home, tmp_path):
    port, profile = free_port(), tmp_path / "phone"
    with phone(profile, "127.0.0.1") as page:
        with site_alone(home, port=port, SPLITSIGHT_HOSTS=NAME) as plain:
            link = plain.first_account_link.replace("127.0.0.1", NAME)
            open_a_station(page, replace(plain, first_account_link=link))
            expect(page.locator("#link")).to_have_text("All sent")
        record(page, "12")
        record(page, "34")
        station = page.url

    encrypted = [*MANAGE, "serve", "--no-workers", "--host=127.0.0.2", f"--port={port}"]
    with (
        running(encrypted, stdout=PIPE, env=environment(home, SPLITSIGHT_HOSTS=NAME)) as process,
        phone(profile, "127.0.0.2") as page,
        closing(sqlite3.connect(home / "splitsight.sqlite3")) as database,
    ):
        assert b"https://127.0.0.2" in process.stdout.readline()
        page.goto(station)
        page.get_by_role("link", name="sign in again").click()
        expect(page.get_by_text("will come along")).to_be_visible()
        page.get_by_role("link", name="Continue").click()
        expect(page.locator("#bibs")).to_have_text("12, 34")
        page.get_by_role("link", name="Keep these bibs").click()
        sign_in(page)
        expect(page).to_have_url(station.replace("http:", "https:"))
        expect(page.locator("#link")).to_have_text("All sent")
        typed = "SELECT count(*) FROM races_sighting"
        eventually(lambda: database.execute(typed).fetchone() == (2,), 30)
        assert all(cookie["secure"] for cookie in page.context.cookies())

        page.goto(f"http://{NAME}:{port}/")
        page.get_by_role("link", name="Continue").click()
        expect(page).to_have_url(f"https://{NAME}:{port}/")
