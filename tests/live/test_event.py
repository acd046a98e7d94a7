"""An event of two distances, from last year's copy to its published results."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.live.servers import eventually, site_alone
from tests.live.steps import make_first_account, make_race, open_tab
from tests.live.test_station import tap

PATIENCE_MS = 30_000
PHONE = {"width": 390, "height": 740}
# Whether the import asks about unmarked times depends on the hour of the start.
LAST_YEAR = """Race,Bib,Name,Hut (elapsed in),Finish (elapsed in)
Long,1,Runner V,1:00:00,3:30:00
Long,2,Runner W,1:10:00,3:50:00
Short,1,Runner X,0:30:00,1:30:00
"""
# Bib 12 is worn in both distances.
START_LIST = """Race,Bib,Name,Sex
Long,12,Runner A,F
Long,34,Runner B,M
Long,56,Runner C,M
Short,12,Runner D,M
Short,78,Runner E,F
"""
COUNT_CLICKS = 'addEventListener("pointerdown", () => sessionStorage.clicks++, true)'


def see(locator, words):
    expect(locator).to_contain_text(words, timeout=PATIENCE_MS)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose_file(page, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose a file").click()
    chooser.value.set_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content.encode()})


def finish_import(page):
    press(page, "Import")
    see(page.locator("main"), "is imported")


def run_last_year(page, start):
    make_race(page, "Long", "Hut, 10\nFinish, 30", f"{start:%Y-%m-%dT%H:%M}")
    open_tab(page, "Settings")
    page.get_by_role("link", name="Add a distance").click()
    page.get_by_label("Name", exact=True).fill("Short")
    page.get_by_label("Event's name").fill("Hill Race")
    page.get_by_label("Start").fill(f"{start + timedelta(hours=1):%Y-%m-%dT%H:%M}")
    page.get_by_label("Recording points").fill("Hut, 5\nFinish, 15")
    press(page, "Make the race")
    open_tab(page, "Timing")
    choose_file(page, LAST_YEAR)
    finish_import(page)
    open_tab(page, "Course")
    page.get_by_label("Distances").get_by_role("link", name="Long").click()
    page.locator("[name=form-0-cutoff_seconds]").fill("1:12:00")
    press(page, "Save the course")


def set_up_this_year(page, day):
    """From Home. Returns the address in each station's QR code."""
    page.get_by_role("link", name="Copy for next year").click()
    page.get_by_label("Day of the first start").click(position={"x": 15, "y": 15})
    page.get_by_label("Day of the first start").fill(day.isoformat())
    press(page, "Make the copy")
    press(page, "Print every station's QR code")
    expect(page.locator(".slip h3")).to_have_text(["Hut", "Finish"])
    addresses = page.locator(".slip > a").all_inner_texts()
    press(page, "Print")
    open_tab(page, "Timing")
    choose_file(page, START_LIST)
    finish_import(page)
    return addresses


def open_without_signal(phone, address):
    phone.goto(address)
    see(phone.locator("#awaited-count"), re.compile(r"\d"))
    phone.route("**/volunteer/**", lambda route: route.abort())


def record_earlier(phone, bib, at, distance=None):
    phone.get_by_label("Earlier time").fill(f"{at:%H:%M}")
    tap(phone, bib)
    phone.locator("#record").click()
    if distance:
        phone.locator("#wearers").get_by_role("button", name=distance).click()
    expect(phone.get_by_label("Earlier time")).to_have_value("")


def record_drop(phone, bib):
    phone.get_by_text("Drop", exact=True).click()
    tap(phone, bib)
    phone.get_by_label("Reason").select_option("tired")
    phone.get_by_label("Note").fill("Going home & to bed")
    press(phone, "Record the drop")


def work_the_hut(phone, address, start):
    """Everyone comes. 34 drops, and 56 is late, and dropped by mistake."""
    open_without_signal(phone, address)
    passages = [("12", 60, "Long"), ("34", 70), ("56", 75), ("12", 90, "Short"), ("78", 95)]
    for bib, minutes, *distance in passages:
        record_earlier(phone, bib, start + timedelta(minutes=minutes), *distance)
        is_late = "cut-off" in phone.locator("#feedback").inner_text()
        assert is_late == (bib == "56")
    expect(phone.locator("#awaited-count")).to_have_text("0")
    phone.get_by_text("Out", exact=True).click()
    for bib, minutes, *distance in [("12", 62, "Long"), ("34", 72)]:
        record_earlier(phone, bib, start + timedelta(minutes=minutes), *distance)
    for bib in ("56", "34"):
        record_drop(phone, bib)
    phone.get_by_role("button", name="Take back").nth(1).click()
    # Most of the long race were seen to leave, and 56 was not.
    expect(phone.locator("#awaited li")).to_have_text([re.compile(r"56.*not seen to leave")])
    expect(phone.locator("#link")).to_have_text("No signal · 9 unsent")
    phone.unroute_all(behavior="wait")
    phone.evaluate("dispatchEvent(new Event('online'))")
    see(phone.locator("#link"), "All sent")


def close_the_finish(phone, address, start):
    """56 never comes."""
    open_without_signal(phone, address)
    for bib, minutes, *distance in [("78", 150), ("12", 160, "Short"), ("12", 200, "Long")]:
        record_earlier(phone, bib, start + timedelta(minutes=minutes), *distance)
    phone.locator("#views").get_by_text("Still to come").click()
    press(phone, "Close the station")
    press(phone, "Close it now")
    see(phone.locator("#closed"), "Unaccounted for: 1")
    expect(phone.locator("#awaited .bib")).to_have_text(["56"])

    # The entries travel as text, as to a phone that has signal.
    expect(phone.locator("#link")).to_have_text("No signal · 4 unsent")
    lines = phone.locator("#stranded-text").input_value()
    phone.evaluate("localStorage.clear()")
    phone.unroute_all(behavior="wait")
    phone.get_by_text("Take in entries from").click()
    phone.get_by_label("Their text").fill(lines)
    press(phone, "Take them in")
    see(phone.locator("#link"), "All sent")


def wait_for(page, address, selector, words):
    """An entry is acknowledged a moment before it is stored."""
    page.goto(address)
    eventually(lambda: page.reload() and page.locator(selector, has_text=words).count(), 30)


def account_for_the_missing(page):
    entry = page.locator("#attention li.look")
    for is_a_slip in (True, False):
        expect(entry).to_have_count(1)
        see(entry, "Runner C")
        entry.get_by_text("Drop", exact=True).click()
        entry.get_by_role("button", name="Injury").click()
        see(page.locator("main"), "The drop of 56 Runner C is recorded")
        expect(page.get_by_text("Under way")).to_be_hidden()
        if is_a_slip:
            press(page, "Undo")


def publish(page):
    page.get_by_role("link", name="Publish the results").click()
    page.get_by_label("Show names too").check()
    press(page, "Publish every distance like this")
    return page.get_by_text("Its address").get_attribute("href")


def check_the_results(public):
    rows = public.locator(".results tbody tr")
    expect(rows).to_have_count(3)
    expect(rows.first).to_have_text(re.compile(r"1\s+12 Runner A.*3:20:00", re.DOTALL))
    expect(rows.filter(has_text="Did not finish")).to_have_count(2)
    public.get_by_role("link", name="Short").click()
    expect(rows).to_contain_text(["78 Runner E", "12 Runner D"])
    expect(rows.locator(".time")).to_contain_text(["1:30:00", "1:40:00"])
    public.get_by_label("Bib or name").fill("12")
    press(public, "Show")
    see(public.locator("main"), "2 runners wear bib 12")
    public.get_by_role("link", name="Long", exact=True).click()


def check_it_follows_the_server(page, public):
    """It says when it is cut off, and empties when it is made private."""
    wake = "dispatchEvent(new Event('online'))"
    public.wait_for_load_state()
    public.route("**/results/**", lambda route: route.abort())
    public.evaluate(wake)
    expect(public.locator("#offline")).to_be_in_viewport()
    press(page, "Make it private")
    expect(page.get_by_role("button", name="Publish", exact=True)).to_be_visible()
    # While any route is set the browser uses no cache, which would answer for five seconds.
    public.route("**/results/**", lambda route: route.continue_())
    public.evaluate(wake)
    expect(public.locator(".results")).to_be_hidden()


def test_two_distances_go_from_last_years_copy_to_published_results(page, new_page, tmp_path):
    start = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(hours=4)
    page.add_init_script(COUNT_CLICKS)
    with site_alone(tmp_path / "home") as running:
        make_first_account(page, running)
        run_last_year(page, start - timedelta(weeks=52))

        page.goto(running.address)
        page.evaluate("sessionStorage.clicks = 0")
        hut, finish = set_up_this_year(page, start.date())
        # Picking the file in the system's own dialog makes nine.
        assert int(page.evaluate("sessionStorage.clicks")) == 8
        open_tab(page, "Overview")
        overview = page.url
        expect(page.locator("h1")).to_have_text(f"Hill Race {start.year}")

        phone = new_page(PHONE)
        work_the_hut(phone, hut, start)
        wait_for(page, overview, ".tallies .card", re.compile(r"Dropped\s*1"))
        open_tab(page, "Board")
        expect(page.get_by_text("also draw on 1 earlier edition")).to_have_count(2)
        page.get_by_label("Find a bib").fill("12")
        expect(page.locator(".found h2")).to_contain_text(["Runner A", "Runner D"])

        close_the_finish(phone, finish, start)
        wait_for(page, overview, "#attention li.look", "Unaccounted for")
        account_for_the_missing(page)

        phone.goto(publish(page))
        check_the_results(phone)
        check_it_follows_the_server(page, phone)
