import re

from tests.site.support import text, url


def test_the_page_and_its_files_are_kept_under_addresses_that_an_upgrade_changes(race, editor):
    page = editor.get(url("station", race, race.points.first().place_id))
    assert "max-age=259200" in page["Cache-Control"]
    files = re.findall(r'"(/static/[^"]+)"', text(page))
    assert files
    for address in files:
        assert re.match(r"/static/[0-9a-f]{8}/", address)
        assert "max-age=31536000" in editor.head(address)["Cache-Control"]
