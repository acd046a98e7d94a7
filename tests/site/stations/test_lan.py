"""Opening the site to a network. Every request here goes over loopback."""

import re
from datetime import timedelta
from http.client import HTTPConnection
from types import SimpleNamespace

import ifaddr
import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from tests.site.support import text
from webapp import serving
from webapp.accounts.models import User

PASSWORD = "over the hills 117"


def pretend_adapters(monkeypatch, **addresses):
    adapters = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in addresses.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)


def status_for_host(port, host):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/", headers={"Host": host})
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize("lan", [False, True])
def test_the_machines_own_address_is_served_only_with_lan(lan, db, settings, monkeypatch, capsys):
    settings.ALLOWED_HOSTS = ["127.0.0.1"]
    pretend_adapters(monkeypatch, lo="127.0.0.1", docker0="172.17.0.1", wlan0="192.168.4.20")
    listening, server = [], serving.wsgi.Server

    def on_loopback(address, *args, **options):
        listening.append(address[0])
        return server(("127.0.0.1", 0), *args, **options)

    monkeypatch.setattr(serving, "wsgi", SimpleNamespace(Server=on_loopback))
    with serving.serving(0, lan=lan):
        printed = capsys.readouterr().out
        port = int(re.search(r"127.0.0.1:(\d+)", printed)[1])
        assert status_for_host(port, f"192.168.4.20:{port}") == (302 if lan else 400)
        assert status_for_host(port, "other.example") == 400
    assert listening == ["0.0.0.0" if lan else "127.0.0.1"]
    assert (f"open http://192.168.4.20:{port}/ or http://172.17.0.1" in printed) == lan
    assert ("█" in printed) == lan


def test_loopback_is_no_address_for_a_phone(monkeypatch):
    pretend_adapters(monkeypatch, lo="127.0.0.1")
    assert serving.lan_addresses() == []


def sign_in(email, password, address="192.168.4.7"):
    return Client(REMOTE_ADDR=address).post("/sign-in/", {"username": email, "password": password})


def test_five_wrong_passwords_lock_one_address_out_for_a_while(db):
    user = User(email="director@example.org")
    user.set_password(PASSWORD)
    user.save()
    spellings = ["director", "Director", "DIRECTOR", " director", "directoR"]
    statuses = [sign_in(f"{name}@example.org", "wrong").status_code for name in spellings]
    assert statuses == [200, 200, 200, 200, 429]
    refusal = sign_in(user.email, PASSWORD)
    assert refusal.status_code == 429
    assert "Wait 5 min" in text(refusal)
    assert sign_in(user.email, PASSWORD, "127.0.0.1").status_code == 302
    assert sign_in(user.email, PASSWORD).status_code == 429
    assert not any("wrong" in attempt.post_data for attempt in AccessAttempt.objects.all())
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    assert sign_in(user.email, PASSWORD).status_code == 302
