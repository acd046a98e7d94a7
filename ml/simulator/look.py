"""What a person looks like: their build, their clothes and what they carry."""

from dataclasses import dataclass, replace

import numpy as np

Colour = tuple[int, int, int]  # RGB

SKINS = ((236, 190, 160), (222, 168, 132), (198, 142, 104), (160, 108, 76), (118, 80, 58))
HAIRS = ((38, 30, 26), (72, 48, 32), (126, 88, 48), (186, 150, 92), (150, 148, 146))
BRIGHTS = (
    (214, 48, 44), (240, 122, 32), (36, 104, 204), (28, 164, 186), (232, 232, 228),
    (222, 72, 140), (112, 70, 180), (34, 150, 104), (244, 200, 52), (110, 170, 230),
)  # fmt: skip
DARKS = ((40, 40, 46), (38, 48, 86), (72, 74, 82), (88, 40, 46), (36, 66, 74), (46, 44, 44))
HIGH_VISIBILITY = (222, 240, 48)


@dataclass(frozen=True)
class Look:
    height_m: float
    girth: float  # 1 is an average build
    skin: Colour
    hair: Colour
    shirt: Colour
    sleeves: Colour
    shorts: Colour
    socks: Colour
    shoes: Colour
    pack: Colour | None
    cap: Colour | None
    long_sleeves: bool
    long_legs: bool
    poles: bool
    bib_at_waist: bool  # small and creased on a belt, and otherwise flat on the chest
    bicycle: Colour | None = None


def runner_look(rng: np.random.Generator) -> Look:
    def pick(colours: tuple[Colour, ...]) -> Colour:
        return colours[rng.integers(len(colours))]

    shirt = pick(DARKS if rng.random() < 0.5 else BRIGHTS)
    return Look(
        height_m=rng.uniform(1.58, 1.9),
        girth=rng.uniform(0.92, 1.16),
        skin=pick(SKINS),
        hair=pick(HAIRS),
        shirt=shirt,
        sleeves=shirt if rng.random() < 0.75 else pick(DARKS),
        shorts=pick(DARKS),
        socks=pick(DARKS + BRIGHTS[3:5]),
        shoes=pick(BRIGHTS + DARKS[:3]),
        pack=pick(DARKS + BRIGHTS[:3]) if rng.random() < 0.9 else None,
        cap=pick(BRIGHTS + DARKS) if rng.random() < 0.6 else None,
        long_sleeves=rng.random() < 0.3,
        long_legs=rng.random() < 0.25,
        poles=rng.random() < 0.5,
        bib_at_waist=rng.random() < 0.7,
    )


def cyclist_look(rng: np.random.Generator) -> Look:
    look = runner_look(rng)
    return replace(look, poles=False, long_sleeves=True, cap=DARKS[2], bicycle=look.shoes)


def marshal_look(rng: np.random.Generator) -> Look:
    look = runner_look(rng)
    return replace(
        look,
        girth=look.girth + 0.1,
        shirt=HIGH_VISIBILITY,
        sleeves=look.shorts,
        socks=look.shorts,
        shoes=DARKS[2],
        pack=None,
        poles=False,
        long_sleeves=True,
        long_legs=True,
    )
