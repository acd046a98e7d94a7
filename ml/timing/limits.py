"""How large a timing file may be. 25,000 runners at 25 points fit, a row for each in and out."""

from ml.errors import InputError
from ml.language import gettext

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_ROWS = 1_500_000
MAX_COLUMNS = 2_000
MAX_CELLS = 15_000_000
MAX_POINTS = 500
MAX_TAGS = 5_000_000  # of HTML or XML, whose tree takes about 200 bytes a tag
MAX_NESTING = 100


def require_at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise InputError(
            gettext(
                "The file has more than {limit:,} {things}; split it into smaller files."
            ).format(limit=limit, things=things)
        )


def require_table_fits(rows: int, columns: int) -> None:
    require_at_most(MAX_ROWS, rows, gettext("rows"))
    require_at_most(MAX_COLUMNS, columns, gettext("columns"))
    require_at_most(MAX_CELLS, rows * columns, gettext("cells"))


def too_deep() -> InputError:
    return InputError(
        gettext("The file is nested more than {limit} levels deep; export CSV instead.").format(
            limit=MAX_NESTING
        )
    )
