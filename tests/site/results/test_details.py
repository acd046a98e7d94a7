"""Runners' details from a file, and who gets to see an emergency phone."""

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.site.api.steps import at, program
from tests.site.support import imported, text, url
from tests.site.timing.steps import Preview
from webapp.accounts.models import Role
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_runner
from webapp.actions.publishing import publish
from webapp.actions.runners import edit_runner
from webapp.board.ranking import ranking_of
from webapp.timing.plan import Consent
from webapp.timing.undo import undo_import

NUMBER = "+34 600 555 010"
ENTRANTS = f"""Bib,Name,Gender,Date of birth,Team,Nationality,Emergency contact phone
1,Ana Ruiz,Female,1984-12-30,Los Lobos,ESP,{NUMBER}
2,Ben Cole,Male,1990-01-02,,GBR,
"""
WITH_PHONES = Consent(emergency_phones=True)


def phones(race):
    return list(race.runners.values_list("emergency_phone", flat=True))


def tables_with_the_number():
    return [m.__name__ for m in apps.get_models() if "555 010" in str(list(m.objects.values()))]


def test_details_are_imported_and_a_typed_one_stays(race):
    imported(race, ENTRANTS)
    ana = race.runners.get(bib="1")
    assert (ana.sex, ana.birth_year, ana.club, ana.country) == ("F", 1984, "Los Lobos", "ESP")
    assert ranking_of(race).result_of(ana.pk).category == "F 40-49"
    edit_runner(ana, {"club": "Las Cabras"})
    record = imported(race, ENTRANTS.replace("Lobos", "Osos").replace("GBR", "IRL"))
    assert list(race.runners.values_list("club", "country")) == [("Las Cabras", "ESP"), ("", "IRL")]
    undo_import(record)
    assert race.runners.get(bib="2").country == "GBR"


def test_a_phone_is_imported_only_by_an_owners_tick(race, owner, editor, team):
    preview = Preview(editor, race, ENTRANTS).tick("emergency_phones")
    assert "Only an owner" in preview.text and preview.click_import()
    file = {"file": SimpleUploadedFile("a.csv", ENTRANTS.encode()), "emergency_phones": True}
    assert program(team, Role.EDITOR).post(at(race, "timing-imports/"), file).status_code == 403
    preview = Preview(owner, race, ENTRANTS)
    assert "emergency_phones" not in preview.fields and tables_with_the_number() == []
    assert "555 010" not in preview.tick("emergency_phones").text and preview.click_import()
    assert phones(race) == [NUMBER, ""]
    undo_import(race.imports.latest("pk"))
    assert tables_with_the_number() == []


def test_only_editors_and_owners_see_it_and_it_goes_with_erasure(race, editor, viewer, team):
    imported(race, ENTRANTS, consent=WITH_PHONES)
    imported(race, ENTRANTS.replace("+34", "0034"), consent=WITH_PHONES)
    ana, key = race.runners.get(bib="1"), program(team, Role.VIEWER)
    edit_runner(ana, {"emergency_phone": NUMBER})
    publish(race, True, shows_details=True, allows_following=True)
    own = at(race, f"runners/{ana.pk}/emergency-phone/")
    assert NUMBER in text(editor.get(ana.get_absolute_url()))
    assert program(team, Role.EDITOR).get(own).json() == {"emergency_phone": NUMBER}
    pages = ("runners", "leaderboard", "results_csv", "timing_csv")
    answers = [
        *(viewer.get(path) for path in (ana.get_absolute_url(), *(url(p, race) for p in pages))),
        *(key.get(path) for path in (own, at(race, "runners/"), at(race, "results/"))),
        Client().get(url("results", race), {"runner": ana.pk}),
        Client().get(link_runner(ana).get_absolute_url()),
    ]
    assert not any(b"555 010" in answer.getvalue() for answer in answers)
    assert tables_with_the_number() == ["Runner"]
    erase_runner(ana)
    assert tables_with_the_number() == []
    assert "Lobos" not in str([list(m.objects.values()) for m in apps.get_models()])
