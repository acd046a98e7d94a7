from django.urls import path

from webapp.pages.archive import views

urlpatterns = [path("archive/", views.download, name="race_archive")]
