"""What the leaderboard and its printed page say of each runner.

The printed page has 2,500 rows, and a template draws these cells four times as slowly.
"""

from html import escape

from django.template import Library
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext

from webapp.base.formats import duration
from webapp.base.units import pace
from webapp.board.ranking import Outcome, Ranking, Result

register = Library()

_CLUB_LETTERS = 40
_NOBODY = Result(0, 0, "", "", "", "", "", "", Outcome.NO_TIME, *[None] * 7)


def _element(tag: str, classes: str, text: str, position: int | None = None) -> str:
    """All markup is made here, so that no text goes unescaped."""
    lead = f"<b>{position:d}</b> " if position else ""
    return f'<{tag} class="{classes}">{lead}{escape(text)}</{tag}>'


@register.simple_tag
def remarks(result: Result) -> SafeString:
    """Their outcome, club and country, to follow the name."""
    club = result.club
    club = Truncator(club).chars(_CLUB_LETTERS) if len(club) > _CLUB_LETTERS else club
    origin = " · ".join(filter(None, (club, result.country)))
    outcome = result.is_set_apart and _element("span", "badge", str(result.outcome.label))
    return SafeString(f" {outcome or ''}{origin and _element('small', 'block', origin)}")


@register.simple_tag
def group_cells(own: Result | None, ranking: Ranking, units: str, clip: object = None) -> str:
    """Under `results/group_headings.html`. A clip whose runner is unknown has no result."""
    own, cells = own or _NOBODY, []
    if ranking.sexes:
        cells.append(_element("td", "group", own.sex, own.sex_position))
    if ranking.categories:
        cells.append(_element("td", "group", own.category, own.category_position))
    if not ranking.chosen:
        cells.append(_element("td", "", own.point.name if own.point else ""))
    gap = f"+{duration(own.gap_seconds)}" if own.gap_seconds else ""
    cells.append(_element("td", "number muted", gap))
    if ranking.has_distances:
        cells.append(_element("td", "number muted", pace(own.pace_seconds_per_km, units)))
    if clip and own.seconds is None:
        cells.append(_element("td", "number time muted", gettext("no split")))
    else:
        cells.append(_element("td", "number time", duration(own.seconds)))
    return SafeString("".join(cells))
