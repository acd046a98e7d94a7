"""What a program does with a key."""

from django.test import Client

from webapp.accounts.models import Role
from webapp.actions.keys import create_key


def program(team, role=Role.OWNER, race=None):
    key, secret = create_key(team, "Timing system", role, race)
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    client.key, client.secret = key, secret
    return client


def at(race, path=""):
    return f"/api/v1/races/{race.pk}/{path}"


def send(client, method, path, body=None, status=None, **headers):
    response = getattr(client, method)(path, body or {}, "application/json", headers=headers)
    assert response.status_code == status if status else response.status_code < 300, (
        response.content
    )
    return response.json() if response.content else None


def listed(client, path):
    """Every row, through all the pages."""
    rows = []
    while path:
        response = client.get(path)
        assert response.status_code == 200, response.content
        rows += response.json()["results"]
        path = response.json()["next"]
    return rows
