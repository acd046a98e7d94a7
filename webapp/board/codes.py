"""The stored messages about earlier editions."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

EDITION = Code("board.edition", gettext_lazy("Earlier edition {name}"))
IN_USE = Code("board.in_use", gettext_lazy("Used for forecasts"))
NOT_USED = Code("board.not_used", gettext_lazy("Not used"))
MATCH = Code("board.match", gettext_lazy("{point}: {earlier}"))
NO_SUCH_POINT = Code("board.no_such_point", gettext_lazy("No such point"))
