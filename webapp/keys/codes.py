"""The stored messages about API keys."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

KEY = Code("keys.key", gettext_lazy("API key {name}"))
ROLE_IN_RACE = Code("keys.role_in_race", gettext_lazy("{role} of {race}"))
