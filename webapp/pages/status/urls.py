from django.urls import path

from webapp.pages.status import encryption, views

urlpatterns = [
    path("status/", views.status_page, name="status"),
    path("status/confirm-date/", views.confirm_date, name="confirm_date"),
    path("carry-entries/", encryption.carry_entries, name="carry_entries"),
    path("races/<int:race_id>/jobs/retry/", views.retry_jobs, name="retry_jobs"),
]
