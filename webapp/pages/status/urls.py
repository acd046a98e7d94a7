from django.urls import path

from webapp.pages.status import views

urlpatterns = [
    path("status/", views.status_page, name="status"),
    path("races/<int:race_id>/jobs/retry/", views.retry_jobs, name="retry_jobs"),
]
