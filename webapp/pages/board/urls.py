from django.urls import path

from webapp.pages.board import attention, board, editions

urlpatterns = [
    path("board/", board.board, name="board"),
    path("runners/<int:runner_id>/forecast/", board.runner_forecast, name="runner_forecast"),
    path("runners/<int:runner_id>/drops/", attention.record_drop, name="record_drop"),
    path("runners/<int:runner_id>/non-start/", attention.record_non_start, name="record_non_start"),
    path("drops/<int:drop_id>/withdraw/", attention.withdraw_drop, name="withdraw_drop"),
    path("runners/<int:runner_id>/notes/", attention.add_note, name="add_note"),
    path("notes/<int:note_id>/delete/", attention.delete_note, name="delete_note"),
    path("editions/", editions.editions, name="editions"),
]
