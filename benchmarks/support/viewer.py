"""Someone who follows a race on its pages."""

from django.test import Client

from webapp.accounts.models import Role, User
from webapp.races.models import Race


def signed_in_viewer(race: Race) -> Client:
    user, _ = User.objects.get_or_create(email="viewer@example.org")
    race.event.team.memberships.get_or_create(user=user, role=Role.VIEWER)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    return client
