from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy

from webapp.accounts.models import Team
from webapp.base.codes import WordsField


class Change(models.Model):
    """One entry of the audit trail. It knows a runner by bib, and never holds their name."""

    class Kind(models.TextChoices):
        SPLIT = "split", gettext_lazy("Splits")
        DETAILS = "details", gettext_lazy("Course and runners")
        MATCH = "match", gettext_lazy("Matches")
        MODEL = "model", gettext_lazy("Models")
        PERMISSION = "permission", gettext_lazy("Permissions")
        DELETION = "deletion", gettext_lazy("Deletions")

    team = models.ForeignKey(Team, models.CASCADE, related_name="changes")
    # None for a change to the team itself.
    race = models.ForeignKey("races.Race", models.CASCADE, null=True, related_name="changes")
    # Whom it is about, so that erasing them finds it. A match may pass from one runner to another.
    runner = models.ForeignKey("races.Runner", models.SET_NULL, null=True, related_name="+")
    former_runner = models.ForeignKey("races.Runner", models.SET_NULL, null=True, related_name="+")
    # Their bibs, which find them where the entry has no runner.
    bib = models.TextField(blank=True)
    former_bib = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=Kind)
    # Not a foreign key, so that it outlasts the account, key or link.
    who = WordsField()
    subject = WordsField()
    old = WordsField(blank=True)
    new = WordsField(blank=True)
    at = models.DateTimeField(db_default=Now())

    class Meta:
        ordering = ["-pk"]
