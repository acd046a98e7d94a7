from django.urls import path

from webapp.pages.races import course, events, overview, races, route, runners

urlpatterns = [
    path("", overview.overview, name="race"),
    path("settings/", races.race_settings, name="race_settings"),
    path("settings/waves/", races.save_waves, name="save_waves"),
    path("settings/event/", races.save_event, name="save_event"),
    path("next-year/", events.next_year, name="next_year"),
    path("add-race/", races.add_race, name="add_race"),
    path("delete/", races.remove_race, name="remove_race"),
    path("course/", course.course, name="course"),
    path("course/route/", route.change_route, name="change_route"),
    path("runners/", runners.runner_list, name="runners"),
    path("runners/<int:runner_id>/", runners.runner_page, name="runner"),
    path("runners/<int:runner_id>/move/", runners.move, name="move_runner"),
    path("runners/<int:runner_id>/delete/", runners.remove_runner, name="remove_runner"),
]
