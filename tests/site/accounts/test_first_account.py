from django.urls import reverse

from tests.site.support import text
from webapp.accounts.first_account import link_path
from webapp.accounts.models import Role, User

PASSWORD = "over the hills 117"


def register(client, link, email, password=PASSWORD):
    return client.post(link, {"email": email, "password1": password, "password2": password})


def test_the_link_makes_the_owner_of_the_existing_races(client, race):
    register(client, link_path(), "director@example.org")
    assert User.objects.get().memberships.get().role == Role.OWNER
    assert client.get(race.get_absolute_url()).status_code == 200


def test_the_link_works_once(client, db):
    link = link_path()
    register(client, link, "first@example.org")
    client.logout()
    register(client, link, "second@example.org")
    assert [user.email for user in User.objects.all()] == ["first@example.org"]
    assert link_path() is None


def test_another_token_opens_nothing(client, db):
    assert register(client, reverse("first_account", args=["0" * 32]), "a@b.org").status_code == 404
    assert not User.objects.exists()


def test_a_common_password_is_refused(client, db):
    assert "too common" in text(register(client, link_path(), "a@example.org", "password"))
    assert not User.objects.exists()


def test_the_case_of_an_address_does_not_matter(client, db):
    register(client, link_path(), "Director@Example.org")
    client.logout()
    client.post(reverse("sign_in"), {"username": "DIRECTOR@example.org", "password": PASSWORD})
    assert client.get(reverse("home")).status_code == 200


def test_sign_in_points_to_the_link_without_showing_it(client, db):
    page = text(client.get(reverse("sign_in")))
    assert "one-time link" in page
    assert link_path() not in page
