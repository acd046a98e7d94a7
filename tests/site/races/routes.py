from ml.route.gpx import read_gpx
from tests.ml.route.drawn import gpx, hill, track
from webapp.actions.routes import set_route


def give_route(race, length_km=100, *waypoints):
    set_route(race, "course.gpx", read_gpx(gpx(*waypoints, track(hill(length_km)))))
