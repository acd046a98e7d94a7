"""Scripts and style sheets against the oldest browsers that the manual names."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from django.contrib.staticfiles.finders import find

from tests.live.servers import program
from tests.shared_data import CACHE, ROOT

OLDEST = {
    "safari": "16.0",
    "safari_ios": "16.0",
    "chrome": "111",
    "chrome_android": "111",
    "firefox": "121",
}
HERE = Path(__file__).parent
# Each of these has been read in its place.
ACCEPTED = {
    # It tests for them with a plain `if`.
    "htmx-2.min.js": {".moveBefore()", ".startViewTransition()", "document.startViewTransition"},
    # A field's border then has the colour of its text.
    "base.css": {"color-mix("},
    # The first is its own method, and it tests for the second. The last is why the manual says that
    # the API's reference page needs Safari 16.4.
    "swagger-ui-bundle.js": {".component()", "navigator.scheduling", "lookbehind"},
}
FROM_PACKAGES = [
    "django_htmx/htmx-2.min.js",
    "drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js",
]


@pytest.fixture(scope="module")
def too_new():
    folder, wanted = CACHE / "browsers", HERE / "package.json"
    # A copy of package.json, made once npm has succeeded.
    installed = folder / "installed.json"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(wanted, folder)
        options = ["--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([program("npm"), "install", *options], cwd=folder, check=True)
        shutil.copy(wanted, installed)

    def check(paths):
        printed = subprocess.check_output(
            [program("node"), HERE / "too_new.cjs", json.dumps(OLDEST), *paths],
            env=os.environ | {"NODE_PATH": str(folder / "node_modules")},
        )
        return {Path(path): set(found) for path, found in json.loads(printed).items()}

    return check


def test_the_site_uses_nothing_newer_and_the_check_would_notice(too_new, tmp_path):
    """One test, so that two processes never install at once."""
    samples = {
        "Promise.withResolvers()": {"Promise.withResolvers", ".withResolvers()"},
        "AbortSignal.any([])": {"AbortSignal.any"},
        "const same = (a, b) => a.isSubsetOf(b)": {".isSubsetOf()"},
        "new CompressionStream('gzip')": {"CompressionStream"},
        "requestIdleCallback(f)": {"requestIdleCallback"},
        "navigator.wakeLock.request()": {"navigator.wakeLock"},
        "navigator.wakeLock?.request(); [].at(-1); chart.destroy()": set(),
        "/(?<=a)b/; class A { static {} }": {"lookbehind", "static block"},
        "/a/v": {"syntax after ES2022: Invalid regular expression flag (1:1)"},
    }
    files = {tmp_path / f"{index}.js": sample for index, sample in enumerate(samples.items())}
    files[tmp_path / "a.css"] = (
        "a:user-invalid { & b { color: light-dark(red, blue) } } @media (width < 9px) {}",
        {":user-invalid", "&", "light-dark(", "<"},
    )
    for path, (source, _) in files.items():
        path.write_text(source)
    assert too_new(files) == {path: expected for path, (_, expected) in files.items()}

    ours = [path for path in (ROOT / "static").rglob("*") if path.suffix in (".js", ".css")]
    found = too_new([*filter(Path.is_file, ours), *map(find, FROM_PACKAGES)])
    faults = {path: new - ACCEPTED.get(path.name, set()) for path, new in found.items()}
    assert {path: new for path, new in faults.items() if new} == {}
