"""Someone who follows a race on its pages."""

from django.test import Client

from webapp.accounts.models import Role, User
from webapp.races.models import Race


def signed_in_viewer(race: Race) -> Client:
    user = User.objects.create(email="viewer@example.org")
    race.event.team.memberships.create(user=user, role=Role.VIEWER)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    return client
