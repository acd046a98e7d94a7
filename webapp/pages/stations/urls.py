from django.urls import path

from webapp.pages.stations import views

urlpatterns = [
    path("stations/", views.stations, name="stations"),
    path("stations/<int:place_id>/", views.station, name="station"),
    path("stations/<int:place_id>/roster/", views.roster, name="station_roster"),
    path("stations/<int:place_id>/expected/", views.expected, name="station_expected"),
    path("stations/<int:place_id>/entries/", views.entries, name="station_entries"),
]
