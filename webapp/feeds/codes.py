"""The stored messages about timing feeds."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

FEED = Code("feeds.feed", gettext_lazy("Timing feed {name}"))
MAT = Code("feeds.mat", gettext_lazy("Timing point {name}"))
CHIPS = Code("feeds.chips", gettext_lazy("Chip list"))
CHIPS_CHANGED = Code("feeds.chips_changed", gettext_lazy("Chips changed: {count}"))
IGNORED = Code("feeds.ignored", gettext_lazy("Ignored"))
