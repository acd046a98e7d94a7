"""Words that entries about any subject share."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

DELETED = Code("audit.deleted", gettext_lazy("Deleted"))
OPEN = Code("audit.open", gettext_lazy("Open"))
REVOKED = Code("audit.revoked", gettext_lazy("Revoked"))
CONFIRMED = Code("audit.confirmed", gettext_lazy("Confirmed"))
UNDONE = Code("audit.undone", gettext_lazy("Undone"))
