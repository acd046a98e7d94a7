from dataclasses import replace
from datetime import UTC, datetime

from playwright.sync_api import expect

from ml.simulator.long_take import write_recording
from ml.simulator.recording import plan_recording
from ml.timing.time_cells import format_duration
from tests.live import servers
from tests.live.steps import import_timing, make_first_account, make_race, open_tab

SLOW_MILLISECONDS = 300_000
CRT_SECONDS = 9 * 3600


def test_from_a_raw_recording_and_a_timing_file_to_the_leaderboard(
    page, home, tmp_path, quickest_weights
):
    plan = plan_recording(
        3,
        datetime(2024, 3, 2, 18, tzinfo=UTC),
        seconds=34,
        runners=6,
        hidden_share=0,
        missed_share=0,
        pacer_share=0,
        cyclist_share=0,
    )
    gait = plan.crossings[0].runner.style.run
    first, *others = (
        replace(crossing, seconds=8.5 + 2 * index, across_m=0, gait=gait, headlamp=False)
        for index, crossing in enumerate(plan.crossings)
    )
    # Neither a bib nor a split says who the first runner is.
    plan = replace(plan, crossings=(replace(first, bib_hidden=True), *others))
    write_recording(plan, tmp_path / "card" / "GX010001.MP4")
    rows = [f"{first.runner.bib},{first.runner.name},"] + [
        f"{each.runner.bib},{each.runner.name},{format_duration(CRT_SECONDS + each.mat_seconds)}"
        for each in others
    ]
    (tmp_path / "times.csv").write_text("\n".join(["Bib,Name,Hut", *rows]))

    with servers.site(home, **quickest_weights) as site:
        make_first_account(page, site)
        make_race(page, "Night Ultra", "Hut, 80")
        import_timing(page, tmp_path / "times.csv")
        open_tab(page, "Clips")
        page.get_by_label("Choose a folder").set_input_files(tmp_path / "card")
        expect(page.get_by_text("1 of 1 uploaded")).to_be_visible(timeout=30_000)
        page.get_by_role("link", name="Raw recordings").first.click()
        expect(page.get_by_text("6 passages, 5 matched")).to_be_visible(timeout=SLOW_MILLISECONDS)

        page.get_by_role("link", name="Review 1").click()
        expect(page.locator("video")).to_be_visible(timeout=SLOW_MILLISECONDS)
        servers.eventually(lambda: page.evaluate("document.querySelector('video').currentTime > 0"))
        page.keyboard.press("x")
        expect(page.get_by_text("Last: not a runner")).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.press("u")
        expect(page.get_by_label("Bib", exact=True)).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.type(first.runner.bib + "\n")
        expect(page.get_by_text(f"Last: {first.runner.bib}")).to_be_visible()

        page.get_by_role("link", name="Raw recordings").click()
        page.get_by_role("link", name="Passages, clock and line").click()
        page.get_by_role("button", name="Use as split").click()
        expect(page.get_by_text("1 split taken from video")).to_be_visible()

        open_tab(page, "Leaderboard")
        expect(page.locator("tbody tr")).to_have_count(6)
        expect(page.locator("tbody tr", has_text=first.runner.name)).to_contain_text("9:00:")
