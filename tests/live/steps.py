"""What an organiser does in the browser."""

EMAIL, PASSWORD = "director@example.org", "over the hills 117"


def make_first_account(page, site):
    page.goto(site.first_account_link)
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Make the account").click()


def sign_in(page):
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def make_race(page, name, points="", start=""):
    page.get_by_role("link", name="New race").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Start").fill(start)
    page.get_by_label("Recording points").fill(points)
    page.get_by_role("button", name="Make the race").click()


def open_tab(page, name):
    page.get_by_label("This race").get_by_role("link", name=name, exact=True).click()


def import_timing(page, path):
    """Elapsed times under 24 hours, for a race with no start: only the organiser can tell."""
    open_tab(page, "Timing")
    page.get_by_label("Choose a file").set_input_files(path)
    page.get_by_label("or the time since the start?").select_option("elapsed")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("is imported").wait_for()


def new_link(page, sharing):
    page.goto(sharing)
    page.get_by_role("button", name="Make a link").click()
    return page.locator("input[value*='/volunteer/']").last.input_value()
