import re

from tests.shared_data import ROOT


def test_the_guide_quotes_only_messages_that_exist():
    guide = (ROOT / "docs/reference/troubleshooting.md").read_text()
    files = [*(ROOT / "templates").rglob("*.html")]
    files += [ROOT / "run"]
    files += [file for name in ("ml", "webapp", "workers") for file in (ROOT / name).rglob("*.py")]
    # A long message is written as several strings in a row.
    source = re.sub(r'"\s*\n\s*f?"', "", "".join(file.read_text() for file in files))
    quoted = re.findall(r'"([^"]+)"', guide)
    assert len(quoted) > 20 and not [message for message in quoted if message not in source]
