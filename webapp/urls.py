from django.urls import include, path

from webapp.races.views import races

race_pages = [
    path("", include("webapp.races.urls")),
    path("", include("webapp.board.urls")),
    path("", include("webapp.stations.urls")),
    path("", include("webapp.timing.urls")),
    path("", include("webapp.footage.urls")),
    path("", include("webapp.analysis.urls")),
    path("", include("webapp.archive.urls")),
]

handler500 = "webapp.status.views.server_error"

urlpatterns = [
    path("", races.home, name="home"),
    path("", include("webapp.accounts.urls")),
    path("", include("webapp.audit.urls")),
    path("", include("webapp.sharing.urls")),
    path("", include("webapp.status.urls")),
    path("api/v1/", include("webapp.api.urls")),
    path("teams/<int:team_id>/", include("webapp.api.pages")),
    path("races/new/", races.new_race, name="new_race"),
    path("races/<int:race_id>/", include(race_pages)),
]
