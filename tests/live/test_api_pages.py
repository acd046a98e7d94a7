from playwright.sync_api import expect

from tests.live import servers
from tests.live.steps import make_first_account


def test_a_new_key_makes_a_call_in_the_browsable_reference(page, home):
    with servers.site_alone(home) as site:
        make_first_account(page, site)
        page.goto(f"{site.address}/teams/")
        page.get_by_role("link", name="API keys").click()
        page.get_by_label("Name").fill("Timing system")
        page.get_by_role("button", name="Make the key").click()
        secret = page.get_by_label("The new key").input_value()

        page.get_by_role("link", name="API reference").click()
        page.get_by_role("button", name="Authorize").click()
        page.locator(".auth-container input").fill(secret)
        page.get_by_role("button", name="Apply credentials").click()
        page.get_by_role("button", name="Close", exact=True).last.click()
        page.locator("#operations-tag-races").click()
        page.locator("#operations-races-races_list .opblock-summary-control").click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"results": []')
