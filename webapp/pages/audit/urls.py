from django.urls import path

from webapp.pages.audit import views

urlpatterns = [
    path("races/<int:race_id>/settings/audit/", views.race_trail, name="race_trail"),
    path("teams/<int:team_id>/audit/", views.team_trail, name="team_trail"),
]
