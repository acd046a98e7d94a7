from django.urls import include, path

from webapp.pages.feeds import exporter, views

race_pages = [
    path("", views.feed_page, name="feeds"),
    path("points/", views.place_mats, name="place_mats"),
    path("chips/", views.save_chips, name="save_chips"),
    path("<slug:feed_id>/revoke/", views.revoke, name="revoke_feed"),
]

urlpatterns = [
    # With no slash at its end, since an exporter cannot be relied on to follow a redirect.
    path("feed/<str:feed_token>", exporter.receive, name="feed"),
    path("races/<int:race_id>/timing/feeds/", include(race_pages)),
]
