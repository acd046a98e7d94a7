"""Uploads that are cut off, against the real server."""

import hashlib
import http.client
import random
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from tusclient.client import TusClient

from benchmarks.support.timed import peak_memory_mb
from tests.live import servers
from tests.live.steps import make_first_account, make_race, open_tab

MEGABYTE = 1 << 20


def write_file(path, megabytes):
    """Returns its hash. Each megabyte differs, so that one out of place would show."""
    block, digest = random.Random(0).randbytes(MEGABYTE - 8), hashlib.sha256()
    with path.open("wb") as file:
        for index in range(megabytes):
            content = index.to_bytes(8) + block
            file.write(content)
            digest.update(content)
    return digest.hexdigest()


def stored_hash(home):
    with closing(sqlite3.connect(home / "splitsight.sqlite3")) as database:
        [(name,)] = database.execute("SELECT file FROM footage_recording").fetchall()
    with next(home.glob(f"*/{name}")).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def peak_megabytes(site):
    if not Path("/proc").exists():
        pytest.skip("needs /proc")
    return peak_memory_mb(site.process.pid)


def open_recordings(page, site):
    make_first_account(page, site)
    make_race(page, "Night Ultra", "Hut, 40")
    open_tab(page, "Clips")
    page.get_by_role("link", name="Raw recordings").click()


def send_without_finishing(uploader, path, megabytes):
    """Promise all the rest of the file in one request, send some, and leave the link open."""
    offset, address = uploader.get_offset(), urlsplit(uploader.url)
    connection = http.client.HTTPConnection(address.netloc)
    connection.putrequest("PATCH", address.path)
    headers = uploader.get_headers() | {
        "Upload-Offset": offset,
        "Content-Length": path.stat().st_size - offset,
        "Content-Type": "application/offset+octet-stream",
    }
    for name, value in headers.items():
        connection.putheader(name, value)
    connection.endheaders()
    with path.open("rb") as file:
        file.seek(offset)
        for _ in range(megabytes):
            connection.send(file.read(MEGABYTE))
    return connection


def test_two_gigabytes_from_a_stock_client_arrive_whole_after_three_cuts(page, home, tmp_path):
    path = tmp_path / "GX010001.MP4"
    sha256 = write_file(path, 2048)
    port = servers.free_port()
    with servers.site_alone(home, port=port) as site:
        open_recordings(page, site)
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
        zone = page.locator("#upload")
        headers = {"Cookie": cookies, "X-CSRFToken": zone.get_attribute("data-csrf")}
        client = TusClient(site.address + zone.get_attribute("data-endpoint"), headers)
        settings = {"chunk_size": 32 * MEGABYTE, "metadata": {"filename": path.name}}
        before = peak_megabytes(site)
        uploader = client.uploader(str(path), **settings)
        uploader.upload(stop_at=128 * MEGABYTE)
        for _ in range(2):
            send_without_finishing(uploader, path, 400).close()
        growth = [peak_megabytes(site) - before]
        with closing(send_without_finishing(uploader, path, 400)):
            site.process.kill()
            site.process.wait()
    with servers.site_alone(home, port=port) as site:
        uploader = client.uploader(str(path), url=uploader.url, **settings)
        assert 928 * MEGABYTE < uploader.offset <= 1328 * MEGABYTE
        before = peak_megabytes(site)
        uploader.upload()
        # Nobody asks for it: the web process stores it by itself.
        servers.eventually(lambda: not list((home / "uploads").iterdir()))
        growth.append(peak_megabytes(site) - before)
    print(f"The web process grew by {growth} MB from {before} MB.")
    assert stored_hash(home) == sha256
    assert max(growth) < 30
    for large in (path, *home.glob("*/recordings/*")):
        large.unlink()


def test_the_page_goes_on_after_a_dropped_link_a_reload_and_a_full_disk(page, home, tmp_path):
    path = tmp_path / "GX010001.MP4"
    sha256, offsets, link = write_file(path, 30), [], {"carries_megabytes": 8}

    def carry(route):
        offset = int(route.request.headers.get("upload-offset", -1))
        if offset >= 24 * MEGABYTE and "is_full" not in link:
            link["is_full"] = True
            return route.fulfill(status=507)
        if link.get("is_full"):
            # A proxy answers for a server that is starting again.
            link["is_full"] = False
            return route.fulfill(status=502)
        if offset >= link["carries_megabytes"] * MEGABYTE:
            return route.abort()
        offsets.extend([offset // MEGABYTE] * (offset >= 0))
        route.continue_()

    with servers.site_alone(home) as site:
        open_recordings(page, site)
        page.route("**/uploads/*-*", carry)
        page.get_by_label("Choose files").set_input_files(path)
        expect(page.get_by_text("no connection, trying again")).to_be_visible(timeout=30_000)
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            link["carries_megabytes"] = 16
        page.reload()
        link["carries_megabytes"] = 30
        page.get_by_label("Choose files").set_input_files(path)
        expect(page.get_by_text("disk is full")).to_be_visible(timeout=30_000)
        expect(page.get_by_text("1 of 1 uploaded")).to_be_visible(timeout=30_000)
        expect(page.get_by_text("disk is full")).to_be_hidden()
    assert offsets == [0, 8, 16, 24]
    assert stored_hash(home) == sha256


def test_an_old_browser_sends_a_cards_takes_and_leaves_out_the_proxies(page, home, tmp_path):
    (card := tmp_path / "100GOPRO").mkdir()
    sha256 = write_file(card / "GX010001.MP4", 1)
    for name in ("GL010001.LRV", "GL010002.LRV", "GX010001.THM"):
        (card / name).write_text(name)
    page.add_init_script("delete Promise.withResolvers")
    with servers.site_alone(home) as site:
        open_recordings(page, site)
        page.locator("input[webkitdirectory]").set_input_files(card)
        expect(page.get_by_text("1 of 1 uploaded")).to_be_visible(timeout=30_000)
        expect(page.get_by_text("Left out 2 files such as 100GOPRO/GL01")).to_be_visible()
        expect(page.get_by_text("Left out 100GOPRO/GX010001.THM")).to_be_visible()
    assert stored_hash(home) == sha256
