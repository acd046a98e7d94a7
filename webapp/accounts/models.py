from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy

from webapp.accounts import codes
from webapp.accounts.links import SecretLink
from webapp.base.codes import Coded
from webapp.base.made_once import MadeOnce


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())


class User(AbstractBaseUser):
    email = models.EmailField(gettext_lazy("email"), unique=True)

    objects = UserManager()
    USERNAME_FIELD = "email"

    def clean(self) -> None:
        self.email = self.email.lower()


class Team(MadeOnce):
    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.pk])


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    VIEWER = 1, gettext_lazy("Viewer")
    EDITOR = 2, gettext_lazy("Editor")
    OWNER = 3, gettext_lazy("Owner")

    @property
    def coded(self) -> Coded:
        return (codes.VIEWER, codes.EDITOR, codes.OWNER)[self - 1]()


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_role_per_team")]


class Invitation(MadeOnce, SecretLink):
    """Lets one person join."""

    url_name = "invitation"

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.EDITOR)
    # Tells the team's open invitations apart.
    note = models.CharField("Who it is for", max_length=200, blank=True)
    expires_at = models.DateTimeField()
    used_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="used_invitations")

    @property
    def coded(self) -> Coded:
        return codes.INVITATION_FOR(note=self.note) if self.note else codes.INVITATION()
