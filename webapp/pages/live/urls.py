from django.urls import path

from webapp.pages.live import card

urlpatterns = [
    path("races/<int:race_id>/live/", card.live_card, name="live_card"),
    path("races/<int:race_id>/live/<int:camera_id>/", card.change_live, name="change_live"),
]
