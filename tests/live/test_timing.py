"""From a timing file to the board, in Chromium and on Postgres."""

import pytest
from playwright.sync_api import expect

from tests.live.servers import postgres, site_alone
from tests.live.steps import make_first_account, make_race, open_tab
from tests.shared_data import shared

PATIENCE_MS = 60_000
CELLS = "Bib\tName\tHut\tLake\n7\tRunner A\t10:00:00\t26:00:00\n7\tRunner A\t10:30:00\t26:00:00"


@pytest.fixture
def timing_tab(page, tmp_path):
    with postgres() as database, site_alone(tmp_path / "home", DATABASE_URL=database) as started:
        make_first_account(page, started)
        make_race(page, "Ultra")
        page.get_by_role("link", name="Import a timing file").click()
        yield page


def see(locator, words):
    expect(locator).to_contain_text(words, timeout=PATIENCE_MS)


def test_a_real_file_goes_through_the_preview_and_shows_who_is_overdue(timing_tab):
    page = timing_tab
    page.get_by_label("Choose a file").set_input_files(shared("timing/western_states_2023.xlsx"))
    see(page.locator("#preview"), "379 runners, 23 points")
    page.get_by_role("button", name="Import", exact=True).click()
    see(page.locator("main"), "is imported")

    board = page.get_by_role("link", name="Board", exact=True).evaluate("link => link.href")
    page.goto(f"{board}?at={20 * 3600}")
    late = page.locator(".look", has_text="Overdue").first
    late.locator(".who").click()
    # The file has no time for them at the finish.
    expect(page.get_by_label("Finish, in")).to_have_value("")


def test_pasted_cells_are_asked_about_imported_and_undone(timing_tab):
    page = timing_tab
    page.get_by_role("button", name="Paste cells").click()
    page.get_by_label("Cells from a spreadsheet").fill(CELLS)
    page.get_by_label("which one counts?").select_option("last")
    see(page.locator("#preview"), "Pasted text is ready")
    page.get_by_text("Columns", exact=True).click()
    page.get_by_label("Name", exact=True).select_option("ignored")
    see(page.locator("#preview .facts"), "Not stored")
    expect(page.get_by_label("Name", exact=True)).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    see(page.locator("main"), "is imported: 2 new points, 1 new runner, 2 new times")

    page.get_by_role("button", name="Undo").click()
    see(page.locator("main"), "1 runner will be deleted")
    page.get_by_role("button", name="Undo the import").click()
    see(page.locator("main"), "is undone")
    open_tab(page, "Runners")
    see(page.locator("main"), "No runners yet")


def test_on_a_phone_the_columns_of_a_file_without_a_header_are_named(timing_tab):
    page = timing_tab
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_role("button", name="Paste cells").click()
    cells = "Hill AC\tF\tRunner A\t138\t1:10:00\nDale AC\tM\tRunner B\t16\t1:20:00"
    page.get_by_label("Cells from a spreadsheet").fill(cells)
    see(page.locator("#preview"), "has no header row")
    page.get_by_label("Column D").scroll_into_view_if_needed()
    page.get_by_label("Column D").select_option("bib")
    see(page.locator("#preview"), "Pasted text is ready")
    page.locator("#change-columns summary").scroll_into_view_if_needed()
    assert page.locator("#change-columns .scroll").evaluate("each => each.scrollLeft") > 0
    assert page.evaluate("document.documentElement.scrollWidth") == 390
