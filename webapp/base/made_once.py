"""Rows that a double click or a reloaded page must not make twice."""

from typing import Any, Self

from django.db import models


class MadeOnce(models.Model):
    # A hash of the form that made the row, as it was sent. None if no form did.
    submission = models.CharField(max_length=64, null=True, unique=True, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def create_once(cls, submission: str | None, **fields: Any) -> tuple[Self, bool]:
        """The row, and whether it is new."""
        if submission is None:
            return cls._default_manager.create(**fields), True
        return cls._default_manager.get_or_create(submission=submission, defaults=fields)
