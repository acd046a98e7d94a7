import csv
import io

import pytest
from celery import Celery
from playwright.sync_api import expect

from ml import simulator
from tests.live import servers
from tests.live.steps import import_timing, make_first_account, make_race, open_tab, sign_in
from webapp.jobs.broker import RUN_NEXT_TASK

SLOW_MILLISECONDS = 240_000


def write_clips(plan, folder):
    for passage in plan.passages:
        simulator.write_clip(plan, passage, folder / passage.file)


@pytest.fixture
def full_stack(quickest_weights, home):
    with (
        servers.postgres() as database_url,
        servers.redis() as redis_url,
        servers.site(
            home, DATABASE_URL=database_url, REDIS_URL=redis_url, **quickest_weights
        ) as site,
    ):
        yield site, redis_url


def test_from_sign_in_to_report_on_postgres_redis_and_celery(full_stack, page, home, tmp_path):
    site, redis_url = full_stack
    plan = simulator.plan_race(11, runners=7, points=2, clip_seconds=1.4)
    write_clips(plan, tmp_path / "card")
    # One runner is filmed and never timed.
    *timed, untimed = simulator.timing_csv(plan).splitlines()
    (tmp_path / "times.csv").write_text("\n".join(timed))

    make_first_account(page, site)
    page.get_by_role("button", name="Sign out").click()
    sign_in(page)
    make_race(page, "Night Ultra", "\n".join(f"{p.name}, {p.km}" for p in plan.points))
    open_tab(page, "Clips")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "card")
    expect(page.get_by_text("14 of 14 uploaded")).to_be_visible(timeout=30_000)
    import_timing(page, tmp_path / "times.csv")
    open_tab(page, "Clips")
    expect(page.get_by_text("Predicted", exact=True)).to_have_count(14, timeout=SLOW_MILLISECONDS)

    open_tab(page, "Leaderboard")
    expect(page.locator("tbody tr")).to_have_count(6 + 2)  # runners, and clips of no runner
    servers.eventually(lambda: page.evaluate("Object.keys(window.Chart?.instances ?? {}).length"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Every clip as CSV").click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert {row["bib"] for row in rows if not row["actual"]} == {untimed.split(",")[0]}
    misses = [abs(float(row["difference_minutes"])) for row in rows if row["actual"]]

    page.get_by_role("link", name=rows[-1]["predicted"]).first.click()
    expect(page.locator("video")).to_have_count(2, timeout=SLOW_MILLISECONDS)
    servers.eventually(lambda: page.evaluate("document.querySelector('video').currentTime > 0"))

    open_tab(page, "Report")
    shown = page.locator(".card", has_text="Mean absolute error").locator(".figure").inner_text()
    assert float(shown.split()[0]) == pytest.approx(sum(misses) / len(misses), abs=0.15)
    expect(page.get_by_role("cell", name="Q4").first).to_be_visible()
    assert not (home / "splitsight.sqlite3").exists()
    workers = Celery(broker=redis_url).control.inspect(timeout=10, limit=2).stats()
    assert [stats["total"][RUN_NEXT_TASK] > 0 for stats in workers.values()] == [True, True]
