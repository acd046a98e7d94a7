"""Seeded harm to a file's bytes."""

import io
from random import Random
from zipfile import ZIP_DEFLATED, ZipFile

_LARGE = [b"\xff" * 4, b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\xff\xff\0", b"\xff" * 8]
_LARGE += [b"\x7f\xff", b"\x3f\x3f", b"99999999999", b"1e308"]


def harmed(content: bytes, chance: Random) -> bytes:
    for _ in range(chance.choice([1, 1, 2, 8])):
        content = _harmed_once(content or b"\0", chance)
    return content


def _harmed_once(content: bytes, chance: Random) -> bytes:
    at, elsewhere = (chance.randrange(len(content)) for _ in range(2))
    # Headers and indexes, at either end, are a small share of the bytes and most of the structure.
    at = chance.choice([at, at % 1000, len(content) - 1 - at % chance.choice([1000, 8000])])
    count, large = chance.choice([1, 1, 4, 512]), chance.choice(_LARGE)
    new, replaced = chance.choice(
        [
            (b"", len(content)),
            (bytes([content[at] ^ 1 << chance.randrange(8)]), 1),
            (chance.randbytes(count), count),
            (bytes(count), count),
            (b"", count),
            (content[at : at + count], 0),
            (content[elsewhere : elsewhere + count], chance.choice([0, count])),
            *[(large, len(large))] * 3,
        ]
    )
    return content[:at] + new + content[at + replaced :]


def harmed_inside(content: bytes, chance: Random) -> bytes:
    """A zip whose checksums hold, so that the harm reaches whatever reads its members."""
    output = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(output, "w", ZIP_DEFLATED) as new:
        read = [name for name in old.namelist() if "theme" not in name and "docProps" not in name]
        (victim,) = chance.choices(read, [old.getinfo(name).file_size for name in read])
        for name in old.namelist():
            new.writestr(name, harmed(old.read(name), chance) if name == victim else old.read(name))
    return output.getvalue()
