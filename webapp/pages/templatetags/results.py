"""What the leaderboard and its printed page say of each runner. The latter has 2,500 rows."""

from html import escape

from django.template import Library
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.translation import gettext

from webapp.base.formats import duration
from webapp.base.units import pace
from webapp.board.ranking import Ranking, Result

register = Library()

_CLUB_LETTERS = 40


@register.simple_tag
def remarks(result: Result) -> SafeString:
    """Their outcome, club and country, to follow the name."""
    club = result.club
    club = Truncator(club).chars(_CLUB_LETTERS) if len(club) > _CLUB_LETTERS else club
    origin = escape(" · ".join(filter(None, (club, result.country))))
    outcome = escape(str(result.outcome.label)) if result.is_set_apart else ""
    return SafeString(
        (outcome and f' <span class="badge">{outcome}</span>')
        + (origin and f'<small class="block">{origin}</small>')
    )


@register.simple_tag
def group_cells(result: Result | None, ranking: Ranking, units: str, clip: object = None) -> str:
    """Under `results/group_headings.html`. A clip whose runner is unknown has no result."""
    own, cells = result, []
    if ranking.sexes:
        cells.append(_group_cell(own.sex_position, own.sex) if own else _group_cell(None, ""))
    if ranking.categories:
        cells.append(_group_cell(*((own.category_position, own.category) if own else (None, ""))))
    if not ranking.chosen:
        cells.append(f"<td>{escape(own.point.name) if own and own.point else ''}</td>")
    gap = f"+{duration(own.gap_seconds)}" if own and own.gap_seconds else ""
    cells.append(f'<td class="number muted">{gap}</td>')
    if ranking.has_distances:
        own_pace = pace(own.pace_seconds_per_km, units) if own else ""
        cells.append(f'<td class="number muted">{own_pace}</td>')
    time = duration(own.seconds) if own else ""
    if clip and not time:
        time = format_html('<span class="muted">{}</span>', gettext("no split"))
    return SafeString("".join([*cells, f'<td class="number time">{time}</td>']))


def _group_cell(position: int | None, name: str) -> str:
    return f'<td class="group">{f"<b>{position}</b> " if position else ""}{escape(name)}</td>'
