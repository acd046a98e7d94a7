import io
import re

import pytest
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from tests.site.support import text
from webapp.accounts.models import User

EMAIL, OLD, NEW = "owner@example.org", "over the hills 117", "and far away 2024"
TWICE = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture(autouse=True)
def user(db):
    cache.clear()
    user = User(email=EMAIL)
    user.set_password(OLD)
    user.save()
    return user


def signs_in(password, client=None):
    form = {"username": EMAIL, "password": password}
    return (client or Client()).post(reverse("sign_in"), form).status_code == 302


def set_password(link):
    client = Client()
    opened = client.get(link)
    return opened.status_code == 302 and client.post(opened["Location"], TWICE).status_code == 302


def test_changing_it_takes_the_old_one_and_signs_other_devices_out():
    here, elsewhere, path = Client(), Client(), reverse("change_password")
    assert signs_in(OLD, here) and signs_in(OLD, elsewhere)
    assert here.post(path, TWICE | {"old_password": "wrong"}).status_code == 200
    here.post(path, TWICE | {"old_password": OLD})
    assert signs_in(NEW)
    assert [each.get("/").status_code for each in (here, elsewhere)] == [200, 302]


def test_a_mailed_link_works_once_and_ends_a_lockout(settings, mailoutbox):
    settings.SENDS_EMAIL = True
    assert not any(signs_in("a guess") for _ in range(5)) and not signs_in(OLD)
    pages = {
        re.sub(r"\w{64}", "", text(Client().post(reverse("forgot_password"), form, follow=True)))
        for form in ({"email": EMAIL.upper()}, {"email": EMAIL}, {"email": "nobody@example.org"})
    }
    assert len(pages) == 1
    [message] = mailoutbox
    link = re.search(r"http://\S+", message.body)[0]
    assert message.to == [EMAIL] and set_password(link) and signs_in(NEW)
    assert not set_password(link)


def test_without_mail_a_command_prints_the_link(mailoutbox):
    assert "reset_password" in text(Client().post(reverse("forgot_password"), {"email": EMAIL}))
    call_command("reset_password", EMAIL, stdout=(printed := io.StringIO()))
    assert set_password(printed.getvalue().strip()) and signs_in(NEW) and not mailoutbox
    with pytest.raises(CommandError, match="No account"):
        call_command("reset_password", "nobody@example.org")


def test_the_mail_is_in_the_language_that_it_was_asked_in(settings, mailoutbox):
    settings.SENDS_EMAIL = True
    Client().post(reverse("forgot_password"), {"email": EMAIL}, headers={"Accept-Language": "es"})
    [message] = mailoutbox
    assert message.subject == "Elige una contraseña nueva de Splitsight"
    assert f"para {EMAIL}." in message.body
    assert set_password(re.search(r"http://\S+", message.body)[0])


def test_a_dead_link_for_a_new_password_says_to_ask_for_another(client, db):
    assert "Ask for another" in text(client.get(reverse("new_password", args=["MQ", "cut-short"])))
