"""What site.js does for every page, on a small page whose answers the test decides."""

from types import SimpleNamespace

import pytest
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

PAGE = """<!doctype html>
<link rel="stylesheet" href="/static/css/base.css">
<link rel="stylesheet" href="/static/css/parts.css">
<script src="/static/django_htmx/htmx-2.min.js" defer></script>
<script src="/static/js/site.js" type="module"></script>
<p id="offline" hidden>Offline</p><p id="unsaved" hidden>Unsaved</p>
<button hx-post="/save">Save</button>
<div id="live" hx-get="/" hx-trigger="every 100ms" hx-select="#live" hx-swap="outerHTML">
  <h1>{count}</h1>{ticks}
  <details><summary>Camera</summary><form>
    <input type="hidden" name="seen" value="{count}"><input name="camera">
  </form></details>
  <div class="scroll"><table>
    <thead><tr><th>Runner</th><th>Status</th><th>Cut-off</th></tr></thead>
    <tbody><tr><td>Núñez</td><td>{wide}</td><td id="cutoff">17:45</td></tr></tbody>
  </table></div>
</div>"""


@pytest.fixture
def server(page):
    state = SimpleNamespace(count=0, status=200, versions=[1, 2])

    def answer(route):
        path = route.request.url.removeprefix("http://127.0.0.1:8000/")
        if path.startswith("static/"):
            route.fulfill(path=finders.find(path.removeprefix("static/")))
        elif path or state.status is None:
            route.abort()
        elif state.status != 200:
            route.fulfill(status=state.status, content_type="text/html", body="Not found")
        else:
            state.count += 1
            ticks = "".join(f'<input type="checkbox" name="v" value="{v}">' for v in state.versions)
            body = PAGE.format(count=state.count, ticks=ticks, wide="m" * 50)
            route.fulfill(content_type="text/html; charset=utf-8", body=body)

    page.route("**/*", answer)
    page.goto("http://127.0.0.1:8000/")
    return state


def after_refreshes(page, server, count=3):
    wanted = server.count + count
    while server.count < wanted:
        page.wait_for_timeout(20)


def test_a_tick_stays_with_its_row_and_a_menu_stays_open(page, server):
    page.evaluate(
        """['[value="2"]', 'summary'].forEach((x) => document.querySelector(x).click())"""
    )
    server.versions = [0, 1, 2, 3]
    after_refreshes(page, server)
    ticked = page.evaluate("[...document.querySelectorAll(':checked')].map((each) => each.value)")
    assert (ticked, page.get_by_role("checkbox").count()) == (["2"], 4)
    expect(page.get_by_role("textbox")).to_be_visible()


def test_typing_is_not_disturbed_and_keeps_what_it_was_based_on(page, server):
    page.evaluate("document.querySelector('summary').click()")
    page.evaluate("(window.field = document.querySelector('[name=camera]')).focus()")
    page.keyboard.type("Ridge")
    seen = page.locator("[name=seen]").input_value()
    after_refreshes(page, server)
    assert page.evaluate("document.activeElement === field")
    expect(page.locator("#offline")).to_be_hidden()
    page.evaluate("field.blur()")
    expect(page.locator("h1")).not_to_have_text(seen)
    expect(page.get_by_role("textbox")).to_have_value("Ridge")
    expect(page.locator("[name=seen]")).to_have_value(seen)


def test_a_field_left_in_focus_does_not_stop_the_page_for_good(page, server):
    page.evaluate("document.querySelector('summary').click()")
    page.evaluate("document.querySelector('[name=camera]').focus()")
    page.keyboard.type("Rid")
    seen = page.locator("h1").inner_text()
    page.evaluate("const now = performance.now() + 60000; performance.now = () => now; null")
    page.wait_for_function(f"document.querySelector('h1').textContent > {seen} + 2")
    page.keyboard.type("ge")
    expect(page.get_by_role("textbox")).to_have_value("Ridge")


def test_a_failed_save_is_told_until_another_works_and_a_lost_server_until_it_is_back(page, server):
    page.get_by_role("button", name="Save").click()
    server.status = None
    expect(page.locator("#offline")).to_be_visible()
    server.status = 200
    expect(page.locator("#offline")).to_be_hidden()
    expect(page.locator("#unsaved")).to_be_visible()


def test_a_page_that_may_no_longer_be_seen_leaves_the_screen(page, server):
    server.status = 404
    expect(page.locator("body")).to_have_text("Not found")


def test_a_table_that_does_not_fit_folds_and_names_its_cells(page, server):
    expect(page.locator("table")).not_to_have_class("folded")
    page.set_viewport_size({"width": 390, "height": 800})
    after_refreshes(page, server)
    expect(page.locator("#cutoff")).to_be_in_viewport(ratio=1)
    expect(page.locator("#cutoff")).to_have_attribute("data-label", "Cut-off")


def test_a_refresh_keeps_the_readers_place_in_a_folded_table(page, server):
    page.set_viewport_size({"width": 390, "height": 100})
    # As in Safari, which has no scroll anchoring to make up for a jump.
    page.add_style_tag(content="* { overflow-anchor: none }")
    after_refreshes(page, server)
    place = page.evaluate("scrollTo(0, 9999); scrollY")
    after_refreshes(page, server)
    assert page.evaluate("scrollY") == place > 0
