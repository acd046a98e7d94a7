"""The stored messages about deleting by date."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

CONFIRMED_DATE = Code("storage.confirmed_date", gettext_lazy("The date that deletions go by"))
