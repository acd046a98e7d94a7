"""What an organiser does in the browser."""

EMAIL, PASSWORD = "director@example.org", "over the hills 117"


def make_first_account(page, site):
    page.goto(site.first_account_link)
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Make the account").click()


def make_race(page, name, points="", start=""):
    page.get_by_role("link", name="New race").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Start").fill(start)
    page.get_by_label("Recording points").fill(points)
    page.get_by_role("button", name="Make the race").click()


def open_tab(page, name):
    page.get_by_label("This race").get_by_role("link", name=name).click()
