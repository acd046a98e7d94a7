"""The stored messages about teams, their members and their invitations."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

VIEWER = Code("accounts.viewer", gettext_lazy("Viewer"))
EDITOR = Code("accounts.editor", gettext_lazy("Editor"))
OWNER = Code("accounts.owner", gettext_lazy("Owner"))
REMOVED = Code("accounts.removed", gettext_lazy("Removed"))
TEAM_NAME = Code("accounts.team_name", gettext_lazy("The team's name"))
INVITATION = Code("accounts.invitation", gettext_lazy("Invitation"))
INVITATION_FOR = Code("accounts.invitation_for", gettext_lazy("Invitation for {note}"))
CREDENTIAL_KEPT = Code("accounts.credential_kept", gettext_lazy("Kept, though {email} may have it"))
