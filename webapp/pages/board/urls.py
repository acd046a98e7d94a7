from django.urls import path

from webapp.pages.board import board, editions

urlpatterns = [
    path("board/", board.board, name="board"),
    path("runners/<int:runner_id>/forecast/", board.runner_forecast, name="runner_forecast"),
    path("editions/", editions.editions, name="editions"),
]
