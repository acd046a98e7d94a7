"""What every unguessable link has in common."""

from typing import ClassVar, Self

from django.core.signing import BadSignature, Signer
from django.db import models
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.crypto import get_random_string

from webapp.base.lan import link_address


def _random_id() -> str:
    return get_random_string(16)


class SecretLink(models.Model):
    """Its token is its id, signed: it can be shown again, yet the database alone opens nothing.

    Deleting the row revokes it.
    """

    id = models.CharField(primary_key=True, max_length=16, default=_random_id)
    created_at = models.DateTimeField(auto_now_add=True)

    url_name: ClassVar[str]

    class Meta:
        abstract = True

    @classmethod
    def _signer(cls) -> Signer:
        # Mail and chat programs leave a link whole at a tilde.
        return Signer(salt=cls._meta.label, sep="~")

    @classmethod
    def opened_by(cls, token: str) -> Self:
        """A wrong token and a revoked one get the same answer."""
        try:
            return get_object_or_404(cls, pk=cls._signer().unsign(token))
        except BadSignature as error:
            raise Http404 from error

    @property
    def token(self) -> str:
        return self._signer().sign(self.pk)

    def get_absolute_url(self) -> str:
        return reverse(self.url_name, args=[self.token])

    def address(self, request: HttpRequest) -> str:
        return link_address(request, self.get_absolute_url())
