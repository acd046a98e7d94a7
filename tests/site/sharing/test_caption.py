from tests.site.support import embedded_clip
from webapp.actions.times import type_time
from webapp.footage.scans import camera_at
from webapp.races.models import Side
from webapp.sharing.keepsakes import wanted


def test_the_caption_has_the_time_of_the_side_that_the_camera_films(race):
    point = race.points.first()
    clip = embedded_clip(race, "7", point, 10 * 3600)
    type_time(clip.runner, point, "out", 10.5 * 3600, None)
    assert wanted(clip).where[1] == "10:00:00"
    clip.recording.camera = camera = camera_at(point.place, "Exit")
    clip.recording.save()
    camera.side = Side.OUT
    camera.save()
    assert wanted(clip).where[1] == "10:30:00"
