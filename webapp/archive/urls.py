from django.urls import path

from webapp.archive import views

urlpatterns = [path("archive/", views.download, name="race_archive")]
