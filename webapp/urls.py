from django.urls import include, path

from webapp.pages.races import events, races

race_pages = [
    path("", include("webapp.pages.races.urls")),
    path("", include("webapp.pages.board.urls")),
    path("", include("webapp.pages.stations.urls")),
    path("", include("webapp.pages.timing.urls")),
    path("", include("webapp.pages.footage.urls")),
    path("", include("webapp.pages.analysis.urls")),
    path("", include("webapp.pages.archive.urls")),
]

handler500 = "webapp.pages.status.views.server_error"

urlpatterns = [
    path("", events.home, name="home"),
    path("", include("webapp.pages.accounts.urls")),
    path("", include("webapp.pages.audit.urls")),
    path("", include("webapp.pages.feeds.urls")),
    path("", include("webapp.pages.live.urls")),
    path("", include("webapp.pages.sharing.urls")),
    path("", include("webapp.pages.status.urls")),
    path("api/v1/", include("webapp.api.urls")),
    path("teams/<int:team_id>/", include("webapp.pages.keys.views")),
    path("teams/<int:team_id>/models/", include("webapp.pages.analysis.team_models")),
    path("races/new/", races.new_race, name="new_race"),
    path("races/<int:race_id>/", include(race_pages)),
]
