"""Giving a race its route from a GPX file, reversing it and removing it."""

import numpy as np
from django.utils.translation import gettext

from ml.errors import InputError
from ml.route.gpx import Drawing
from ml.route.joining import course_line
from ml.route.line import Line
from webapp.actions.core import Stale, event_action, fresh
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.races import codes
from webapp.races.models import NAME_LENGTH, Race, Route
from webapp.races.routes import Fit, course_of, fit_of, length_problem, stored_fit


def set_route(race: Race, file_name: str, drawing: Drawing) -> bool:
    """Returns whether the line was turned round, because its points ran backwards."""
    with event_action(race.event_id) as touched:
        race = fresh(race)
        points, old = list(race.points.all()), stored_fit(race)
        line = course_line(drawing, course_of(points).finish_km)
        waypoints = [list(each) for each in drawing.waypoints if each.name]
        route = Route(
            race_id=race.pk,
            file_name=file_name[:NAME_LENGTH],
            line=line.as_json(),
            waypoints=waypoints,
        )
        if old and old.route.has_stated_direction and _is_same_ground(old.line, line):
            # Someone has reversed this very line, and sending its file again does not undo that.
            route.line, route.has_stated_direction = old.route.line, True
        fit = fit_of(route, points)
        if old and old.placing and not fit.placing:
            kept = gettext("The route that you had is kept; remove it to use this one anyway.")
            raise InputError(f"{length_problem(fit, race.event.units)} {kept}")
        route.save()
        if not old or (old.route.line, old.route.waypoints) != (route.line, route.waypoints):
            record(race, Kind.DETAILS, codes.ROUTE(), new=route.file_name)
            touched.entries(race.pk)
        return fit.is_turned


def _is_same_ground(one: Line, other: Line) -> bool:
    return any(
        np.array_equal(
            np.c_[one.positions, one.altitude_m],
            np.c_[each.positions, each.altitude_m],
            equal_nan=True,
        )
        for each in (other, other.reversed())
    )


def reverse_route(race: Race, version: str | None = None) -> None:
    with event_action(race.event_id) as touched:
        if not (fit := _as_seen(race, version)):
            raise Stale({}, gettext("This race has no route."))
        fit.route.line, fit.route.has_stated_direction = fit.line.reversed().as_json(), True
        fit.route.save()
        record(race, Kind.DETAILS, codes.ROUTE(), new=codes.REVERSED())
        touched.entries(race.pk)


def remove_route(race: Race, version: str | None = None) -> None:
    with event_action(race.event_id) as touched:
        if fit := _as_seen(race, version):
            record(race, Kind.DELETION, codes.ROUTE(), fit.route.file_name, common.DELETED())
            fit.route.delete()
            touched.entries(race.pk)


def _as_seen(race: Race, version: str | None) -> Fit | None:
    fit = stored_fit(fresh(race))
    if fit and version is not None and fit.version != version:
        raise Stale({}, gettext("The route has changed since your page was opened. Check it now."))
    return fit
