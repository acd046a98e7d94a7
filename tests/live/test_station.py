"""A volunteer's phone with a wrong clock and a signal that comes and goes, and then the board."""

import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.live.servers import eventually, free_port, site_alone
from tests.live.steps import make_first_account, make_race, new_link, open_tab

# Loopback is a secure context and a LAN is not, so take away what a phone there would lack.
PHONE = """
delete Crypto.prototype.randomUUID;
delete Navigator.prototype.serviceWorker;
const trueNow = Date.now;
Date.now = () => trueNow() + Number(localStorage.wrongByMs ?? 3 * 3600e3);
"""


def open_a_station(page, running):
    """Of a race of three runners that is five hours old. Returns the board's address."""
    make_first_account(page, running)
    start = datetime.now(UTC) - timedelta(hours=5)
    make_race(page, "Hill Race", "Hut, 10\nFinish, 20", f"{start:%Y-%m-%dT%H:%M}")
    for bib, letter in (("12", "A"), ("34", "B"), ("56", "C")):
        open_tab(page, "Runners")
        page.get_by_label("Bib", exact=True).fill(bib)
        page.get_by_label("Name", exact=True).fill(f"Runner {letter}")
        page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Board", exact=True).click()
    board = page.url
    page.get_by_role("link", name="Type bibs").click()
    page.get_by_role("link", name="Hut").click()
    return board


def tap(page, digits):
    for digit in digits:
        page.get_by_role("button", name=digit, exact=True).click()


def record(page, bib):
    """Returns the earliest and the latest that its time can be."""
    tap(page, bib)
    before = datetime.now(UTC)
    page.get_by_role("button", name="Record in").click()
    slack = timedelta(seconds=5)
    return before - slack, datetime.now(UTC) + slack


def stored(folder):
    with closing(sqlite3.connect(folder / "splitsight.sqlite3")) as database:
        rows = database.execute("SELECT bib, clock_time FROM races_sighting ORDER BY id")
        return [(bib, datetime.fromisoformat(f"{at}Z")) for bib, at in rows]


def lose_the_answer(route):
    route.fetch()
    route.abort()


def check_the_board(page):
    expect(page.locator(".points tbody tr").first.locator(".number").first).to_have_text("1")
    page.get_by_label("Find a bib").fill("12")
    expect(page.get_by_text("Last seen Hut")).to_be_visible()
    page.get_by_label("Race time to replay").fill("3600")
    expect(page.locator("#shown")).to_contain_text("1:00 race time")
    expect(page.get_by_text("Last seen Hut")).to_be_hidden()
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#shown")).not_to_contain_text("1:00 race time")
    page.get_by_role("button", name="Now").click()
    expect(page.locator("#shown")).to_contain_text("Live")
    page.get_by_label("Race time to replay").press("Home")
    expect(page.locator("#shown")).to_contain_text("Replay")
    page.get_by_label("Race time to replay").press("End")
    expect(page.locator("#shown")).to_contain_text("Live")

    page.route("**/board/*", lambda route: route.abort())
    page.get_by_role("button", name="Now").click()
    expect(page.locator("#board")).to_have_css("opacity", "0.5")
    page.unroute_all(behavior="wait")


def test_entries_outlast_lost_signal_and_reach_the_board_once(page, tmp_path):
    folder, port = tmp_path / "home", free_port()
    page.add_init_script(PHONE)
    page.set_viewport_size({"width": 390, "height": 740})
    status, feedback = page.locator("#link"), page.locator("#feedback")
    with site_alone(folder, port=port) as running:
        board = open_a_station(page, running)
        expect(status).to_have_text("All sent")
        station = page.url

    # The site is stopped, since Chromium's own offline mode lapses during a navigation.
    tap(page, "1")
    expect(feedback).to_have_text("Unknown bib")
    windows = [record(page, "2")]
    expect(feedback).to_contain_text("Runner A")
    record(page, "99")
    page.get_by_role("button", name="Take back").first.click()
    expect(status).to_have_text("No signal · 2 unsent")

    # The phone's clock is set, and the page is closed and opened again, all without signal.
    page.evaluate("localStorage.wrongByMs = -3600e3")
    page.goto("about:blank")
    page.goto(station)
    windows.append(record(page, "34"))
    expect(feedback).to_contain_text("Runner B")
    expect(status).to_have_text("No signal · 3 unsent")

    page.route("**/entries/?here", lose_the_answer)
    with site_alone(folder, port=port):
        page.reload()
        expect(status).to_have_text("No signal · 3 unsent")
        assert len(stored(folder)) == 2
        page.unroute_all(behavior="wait")
        page.reload()
        expect(status).to_have_text("All sent")
        assert [bib for bib, _ in stored(folder)] == ["12", "34"]
        for (_, at), (earliest, latest) in zip(stored(folder), windows, strict=True):
            assert earliest < at < latest

        page.get_by_role("button", name="Take back").first.click()
        expect(page.locator("#recent li").first).to_contain_text("taken back · sent")
        page.goto(board)
        check_the_board(page)

        page.goto(station)
        expect(status).to_have_text("All sent")
        page.context.clear_cookies()
        record(page, "56")
        expect(page.get_by_role("link", name="sign in again")).to_be_visible()
        expect(status).to_have_text("1 unsent")


def test_unsent_bibs_outlast_a_revoked_link_and_a_new_address(page, tmp_path):
    folder, status = tmp_path / "home", page.locator("#link")
    page.set_viewport_size({"width": 390, "height": 740})
    with site_alone(folder) as running:
        sharing = open_a_station(page, running).replace("board", "settings/sharing")
        old_link = new_link(page, sharing)
        page.goto(old_link)
        expect(status).to_have_text("All sent")
        page.route("**/entries/?here", lambda route: route.abort())
        window = record(page, "12")
        expect(status).to_have_text("No signal · 1 unsent")

        page.goto(sharing)
        page.get_by_role("button", name="Revoke", exact=True).click()
        page.unroute_all(behavior="wait")
        page.goto(old_link)
        page.reload()
        expect(page.get_by_text("Ask the organiser for a new one")).to_be_visible()
        expect(page.locator("#stranded-list")).to_contain_text("12 · in")
        link = new_link(page, sharing)
        page.goto(link)
        expect(status).to_have_text("All sent")
        ((bib, at),) = eventually(lambda: stored(folder), 10)
        assert bib == "12" and window[0] < at < window[1]

    record(page, "34")
    expect(status).to_have_text("No signal · 1 unsent")
    lines = page.locator("#stranded-text").input_value()
    # Another port is another address to the browser, with storage of its own.
    with site_alone(folder) as moved:
        page.get_by_label("new link or address").fill(link.replace(running.address, moved.address))
        page.get_by_role("button", name="Take them there").click()
        page.get_by_role("button", name="Take them in").click()
        expect(page.locator("#recent li")).to_contain_text("· sent")
        eventually(lambda: len(stored(folder)) == 2, 10)

        page.get_by_text("Take in entries from").click()
        page.get_by_label("Their text").fill(f"{lines}\nsee you later")
        page.get_by_role("button", name="Take them in").click()
        expect(page.get_by_label("Their text")).to_have_value("see you later")
        expect(page.locator("#recent li")).to_have_count(1)

        # As if typed at a place of the same name, in a course that has since been typed again.
        page.get_by_label("Their text").fill(re.sub(r"^34(.*) \d+:", r"56\1 999:y", lines))
        page.get_by_role("button", name="Take them in").click()
        page.get_by_role("button", name="as typed here").click()
        eventually(lambda: len(stored(folder)) == 3, 10)

        page.get_by_text("Take in entries from").click()
        page.get_by_label("Their text").fill(re.sub(r" 2\d{3}-(\S+ \d+:)", r" 2999-\1x", lines))
        page.get_by_role("button", name="Take them in").click()
        expect(page.get_by_text("Bib 34 was not saved")).to_be_in_viewport()


def test_an_entry_is_acknowledged_under_a_write_lock_and_outlasts_a_kill(page, tmp_path):
    folder, status = tmp_path / "home", page.locator("#link")
    with site_alone(folder) as running:
        open_a_station(page, running)
        expect(status).to_have_text("All sent")
        with closing(sqlite3.connect(folder / "splitsight.sqlite3", timeout=30)) as database:
            database.execute("BEGIN IMMEDIATE")
            record(page, "12")
            expect(page.locator("#recent li")).to_contain_text("· sent")
            page.goto("about:blank")
            running.process.kill()
            running.process.wait()
    assert stored(folder) == []
    with site_alone(folder):
        assert [bib for bib, _ in eventually(lambda: stored(folder), 20)] == ["12"]
