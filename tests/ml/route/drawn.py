"""GPX files of simple shapes, with positions given in km east and north of one spot."""

import numpy as np

KM_PER_DEGREE = 111.195


def straight(start, end, count=201):
    return np.linspace(start, end, count)


def hill(length_km=40):
    """Due north, up 1,000 m over the first quarter and down 400 m over the rest."""
    north_km = np.linspace(0, length_km, 401)
    altitude_m = np.interp(north_km, [0, length_km / 4, length_km], [200, 1200, 800])
    return np.column_stack([np.zeros(401), north_km, altitude_m])


def circle(length_km=20):
    """Clockwise from its southern end, where it is lowest."""
    turn, radius_km = np.linspace(0, 2 * np.pi, 401), length_km / (2 * np.pi)
    rise = 1 - np.cos(turn)
    return np.column_stack([-radius_km * np.sin(turn), radius_km * rise, 100 + 150 * rise])


def fix(tag, position, inside="", origin=(0, 30)):
    east_km, north_km, *altitude_m = position
    latitude, longitude = origin[0] + north_km / KM_PER_DEGREE, origin[1] + east_km / KM_PER_DEGREE
    elevation = "".join(f"<ele>{metres:.1f}</ele>" for metres in altitude_m)
    where = f'lat="{latitude:.6f}" lon="{(longitude + 180) % 360 - 180:.6f}"'
    return f"<{tag} {where}>{elevation}{inside}</{tag}>\n"


def track(*segments, name="Course", **options):
    pieces = ("".join(fix("trkpt", each, **options) for each in piece) for piece in segments)
    return f"<trk><name>{name}</name>{''.join(f'<trkseg>{p}</trkseg>' for p in pieces)}</trk>"


def waypoint(name, position):
    return fix("wpt", position, f"<name>{name}</name>")


def gpx(*parts):
    head = '<?xml version="1.0"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
    return f"{head}{''.join(parts)}</gpx>".encode()
