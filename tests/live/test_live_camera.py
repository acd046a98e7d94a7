"""A runner passes a volunteer's phone, or a camera behind MediaMTX, and is named on the board."""

import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import av
import pytest
from playwright.sync_api import expect

from benchmarks.support.servers import MANAGE, running
from benchmarks.support.streams import PASSWORD, publishing, running_mediamtx
from ml.simulator.long_take import film_recording
from ml.simulator.recording import plan_recording
from ml.video import h264
from tests.live import servers
from tests.live.steps import make_first_account, make_race, new_link, open_tab

SLOW_MILLISECONDS = 180_000
SECONDS = 12


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """One runner's bib, and the folder that holds their passage as an MP4 and as a Y4M."""
    folder = tmp_path_factory.mktemp("filmed")
    at = datetime(2024, 3, 2, 11, tzinfo=UTC)
    plan = plan_recording(3, at, seconds=34, runners=2, hidden_share=0, light_hours=(11, 11))
    one = next(each for each in plan.crossings if each.runner.bib)
    one = replace(one, seconds=8, across_m=0, gait=one.runner.style.run, headlamp=False)
    frames = film_recording(replace(plan, crossings=(one,)), range(25 * SECONDS))
    h264.write(frames, (640, 360), folder / "a.mp4", {"preset": "ultrafast", "g": "25"})
    with av.open(folder / "a.mp4") as source, (folder / "a.y4m").open("wb") as raw:
        raw.write(b"YUV4MPEG2 W640 H360 F25:1 Ip A1:1 C420jpeg\n")
        raw.writelines(b"FRAME\n" + each.to_ndarray().tobytes() for each in source.decode())
    return one.runner.bib, folder


@pytest.fixture
def chromium_arguments(filmed):
    fake = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    return [*fake, f"--use-file-for-fake-video-capture={filmed[1] / 'a.y4m'}"]


def a_race_that_is_on(page, site, bib):
    make_first_account(page, site)
    start = datetime.now(UTC) - timedelta(hours=2)
    make_race(page, "Hill Race", "Hut, 10\nFinish, 20", f"{start:%Y-%m-%dT%H:%M}")
    open_tab(page, "Runners")
    page.get_by_label("Bib", exact=True).fill(bib)
    page.get_by_label("Name", exact=True).fill("Runner A")
    page.get_by_role("button", name="Add", exact=True).click()


def test_from_a_volunteers_link_through_no_signal_to_a_named_clip(
    page, new_page, home, filmed, quickest_weights
):
    bib, phone = filmed[0], new_page({"width": 390, "height": 800})
    with servers.site(home, **quickest_weights) as site:
        a_race_that_is_on(page, site, bib)
        board = page.get_by_role("link", name="Board", exact=True).get_attribute("href")
        phone.goto(new_link(page, f"{site.address}/races/1/settings/sharing/"))
        phone.get_by_role("link", name="Send video").click()
        phone.get_by_role("link", name="Film live").click()
        phone.get_by_role("button", name="Start filming").click()
        expect(phone.get_by_text("Nobody has passed yet")).to_be_visible()
        phone.context.set_offline(True)
        # The fake camera plays its file in a loop, and the runner must pass only once.
        phone.wait_for_function(f"() => document.querySelector('video').currentTime > {SECONDS}")
        phone.get_by_role("button", name="Stop filming").click()
        expect(phone.get_by_text("of footage waits on this phone")).to_be_visible()

        phone.route("**/pieces/*", lambda route: route.abort())
        phone.context.set_offline(False)
        phone.reload()
        expect(phone.get_by_text("of footage waits on this phone")).to_be_visible()
        phone.unroute("**/pieces/*")
        expect(phone.get_by_text("Everything is sent")).to_be_visible(timeout=60_000)
        expect(phone.get_by_text(f"Last named: {bib}")).to_be_visible(timeout=SLOW_MILLISECONDS)

        page.goto(site.address + board)
        expect(page.locator("#cameras")).to_contain_text("It was switched off")
        page.locator("#cameras").get_by_role("link", name=f"{bib} Runner A").click()
        expect(page.locator("video").first).to_be_visible(timeout=SLOW_MILLISECONDS)


def test_an_rtsp_camera_reaches_the_leaderboard_with_no_reload(
    page, home, filmed, tmp_path, quickest_weights
):
    bib, folder = filmed
    servers.program("mediamtx")
    with (
        servers.site(home, **quickest_weights) as site,
        running_mediamtx() as address,
        (tmp_path / "log").open("w") as log,
    ):
        a_race_that_is_on(page, site, bib)
        command = [*MANAGE, "camera", address, "--place", "hut"]
        variables = servers.environment(home, **quickest_weights)
        with running(command, env=variables, stdout=log, stderr=log):
            servers.eventually(lambda: "no stream" in (tmp_path / "log").read_text())
            open_tab(page, "Leaderboard")
            expect(page.locator("#cameras")).to_contain_text("has no stream at that address")
            with publishing(folder / "a.mp4", address):
                second = subprocess.run(command, env=variables, capture_output=True, text=True)
                assert "give this one a --name" in second.stderr
                expect(page.locator("#cameras")).to_contain_text(bib, timeout=SLOW_MILLISECONDS)
            expect(page.locator("#results")).to_contain_text("Runner A", timeout=20_000)
    assert PASSWORD not in (tmp_path / "log").read_text()
