import re
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from django.test import Client

from tests.site.accounts.test_sent_twice import hidden
from tests.site.api.steps import at, program, send
from tests.site.races.routes import give_route
from tests.site.support import imported, text, url
from webapp.actions.erasure import erase_runner
from webapp.actions.links import link_runner
from webapp.actions.publishing import drop_cached_pages, publish, unpublish
from webapp.actions.runners import edit_runner, move_runner
from webapp.base.formats import duration
from webapp.board.moments import moment_of
from webapp.pages.templatetags.race_clock import day_clock
from webapp.sharing.models import Publication

ALL = {"shows_names": True, "shows_details": True, "allows_following": True, "joins_event": True}


def public(race, **query):
    response = Client().get(url("results", race), query)
    return text(response) if response.status_code == 200 else response.status_code


def bibs(page):
    return re.findall(r'class="bib">(\w+)<', page.partition('class="results"')[2])


@pytest.fixture
def short(run):
    race = run.event.races.create(name="Short", start=run.start)
    imported(
        race, "Bib,Name,Finish\n1,Kim Soto,3:00:00\n77,Lea Ruiz,3:10:00", {"time_kind": "elapsed"}
    )
    return race


def test_a_plain_publication_shows_no_more_than_bibs_and_times(run, short):
    publish(run)
    publish(short, **ALL)
    ana, page = run.runners.get(bib="1"), public(run)
    assert not re.search("Ana|Lobos|ESP|30-39|Women|Short|runner=|favourites", page)
    assert bibs(page) == list("31245867") == bibs(public(run, sex="F"))
    assert public(run, runner=ana.pk) == public(short, runner=ana.pk) == 404
    assert public(run, favourites=ana.pk) == ""
    assert bibs(public(short, q="1")) == ["1"] and bibs(public(run, q="77")) == []


def test_one_search_covers_the_distances_each_by_its_own_rules(run, short):
    publish(run, **ALL)
    publish(short, joins_event=True)
    page = public(run, q="1", point=run.points.first().pk, sex="M")
    assert bibs(page) == ["1", "1"] and "2 runners wear bib 1" in page
    assert "Ana Ruiz" in page and "Kim" not in page and page.count("?runner=") == 1
    assert bibs(public(short, q="ruiz")) == ["1"]
    assert public(run, runner=short.runners.get(bib="1").pk) == 404
    unpublish(short)
    assert bibs(public(run, q="77")) == [] and "Short" not in public(run)


def test_details_do_not_bring_names_with_them(run):
    publish(run, shows_details=True, allows_following=True)
    ana = run.runners.get(bib="1").pk
    pages = [public(run), public(run, runner=ana), public(run, favourites=ana)]
    assert "<h3>Women</h3>" in pages[0] and "Los Lobos" in pages[1]
    assert not any("Ana" in page or "age 34" in page for page in pages)
    assert bibs(public(run, sex="F")) == ["1", "4", "6", "9"]


def test_the_owner_publishes_every_distance_at_once_unless_one_has_changed(run, short, owner):
    def press(form):
        form |= {"action": "publish_event", "allows_following": "on"}
        return text(owner.post(url("set_publication", run), form, follow=True))

    publish(short)
    stale = hidden(owner, url("sharing", run))
    unpublish(short)
    assert "nothing was saved" in press(stale) and not Publication.objects.exists()
    press(hidden(owner, url("sharing", run)))
    shown = Publication.objects.values_list("joins_event", "allows_following", "shows_names")
    assert list(shown) == [(True, True, False)] * 2
    assert "Following runners in public" in text(owner.get(url("race_trail", short)))
    assert public(run.event.races.create(name="Later")) == 404


def test_a_program_turns_off_what_it_leaves_out(run, team):
    api, path = program(team), at(run, "privacy/publish/")
    assert send(api, "post", path, ALL).items() >= ALL.items()
    assert not any(send(api, "post", path)[name] for name in ALL)


def test_splits_have_clock_time_race_time_and_position_in_the_events_units(run):
    run.event.units = "imperial"
    run.event.save()
    publish(run, **ALL)
    ana = run.runners.get(bib="1")
    for page in (
        public(run, runner=ana.pk),
        text(Client().get(link_runner(ana).get_absolute_url())),
    ):
        cells = re.sub("<[^>]*>| ", "", page.partition("<tbody>")[2])
        assert cells.startswith(
            "Garañónmile52.2Fri16:0010:00:004RoqueNublomile62.1Fri18:0012:00:002"
        )
        assert "clock time" in page and "race time" in page


def test_a_crew_sees_arrivals_and_none_of_the_boards_warnings(make_race, times):
    times[0, 2:] = float("nan")
    race = make_race(times, hours_in=12, cutoff_hours=13)
    publish(race, **ALL)
    standing, late = moment_of(race).standing, race.runners.get(bib="1")
    assert standing.overdue[0]
    expected = day_clock(standing.expected[0, 2], race.start.astimezone(UTC))
    for page in (public(race, runner=late.pk), public(race, favourites=f"{late.pk},999999999")):
        assert "Point 3" in page and "clock time" in page
        assert not re.search(r"(?i)overdue|chance|%|miss|<video|<img|/races/", page)
    race.event.time_zone = "UTC"
    race.event.save()
    drop_cached_pages(race)
    assert expected in public(race, runner=late.pk)
    edit_runner(late, {"status": "DNF"})
    drop_cached_pages(race)
    assert "Expected" not in public(race, runner=late.pk)


def test_favourites_who_run_together_have_their_bibs_one_above_the_other(make_race, times):
    times[1] = times[0]
    race = make_race(times[:20], hours_in=5)
    give_route(race, race.points.last().km)
    publish(race, **ALL)
    page = public(
        race, favourites=",".join(str(each.pk) for each in race.runners.order_by("pk")[:2])
    )
    assert re.findall(r'dy="-(\d+)">(\d+)<', page) == [("10", "1"), ("24", "2")]


def test_a_favourite_outlasts_a_move_and_goes_with_erasure(run, short):
    for race in (run, short):
        publish(race, **ALL)
    jo = run.runners.get(bib="10")
    assert "Jo Vega" in public(short, favourites=jo.pk)
    move_runner(jo, short)
    drop_cached_pages(run)
    assert ">Short<" in public(run, favourites=jo.pk)
    erase_runner(short.runners.get(pk=jo.pk))
    assert public(run, favourites=jo.pk) == "" and public(run, runner=jo.pk) == 404


def test_an_estimate_from_video_is_public_only_while_it_is_in_range(trained):
    clip = trained.clips.last()
    estimate = duration(clip.predictions.get().crt_seconds)
    publish(trained)
    assert estimate in public(trained)
    clip.predictions.update(is_out_of_range=True)
    drop_cached_pages(trained)
    assert estimate not in public(trained)


def test_it_says_when_the_results_last_changed(run):
    with patch("webapp.races.stamps.timezone") as clock:
        clock.now.return_value = datetime(2024, 3, 1, 19, 5, tzinfo=UTC)
        edit_runner(run.runners.get(bib="8"), {"status": "DNF"})
    publish(run)
    assert "Last updated on 1 March 2024, 20:05, clock time (CET)." in public(run)
