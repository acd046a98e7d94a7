from django.urls import include, path

from webapp.pages.sharing import results, runner, settings, station_sheet, volunteer

race_pages = [
    path("settings/sharing/", settings.sharing, name="sharing"),
    path("settings/sharing/leaderboard/", settings.set_publication, name="set_publication"),
    path("settings/sharing/footage/", settings.set_retention, name="set_retention"),
    path("settings/sharing/runners/", settings.all_runner_links, name="all_runner_links"),
    path("settings/sharing/links/<slug:link_id>/", settings.volunteer_link, name="volunteer_link"),
    path("settings/sharing/stations/", station_sheet.station_sheet, name="station_sheet"),
    path("runners/<int:runner_id>/privacy/", runner.privacy, name="runner_privacy"),
    path("runners/<int:runner_id>/erase/", runner.erase, name="erase_runner"),
]

volunteer_pages = [
    path("", volunteer.keypad, name="volunteer"),
    path("roster/", volunteer.roster, name="volunteer_roster"),
    path("expected/", volunteer.expected, name="volunteer_expected"),
    path("entries/", volunteer.entries, name="volunteer_entries"),
    path("video/", volunteer.video, name="volunteer_video"),
    path("camera/", volunteer.camera, name="volunteer_camera"),
    path("camera/state/", volunteer.camera_state, name="volunteer_camera_state"),
    path("camera/pieces/", volunteer.camera_piece, name="volunteer_camera_piece"),
    path("uploads/", volunteer.begin_upload, name="volunteer_uploads"),
    path("uploads/<uuid:upload_id>", volunteer.resume_upload, name="volunteer_upload"),
]

urlpatterns = [
    path("results/<int:race_id>/", results.results, name="results"),
    path("runner/<str:runner_token>/", runner.own_race, name="own_race"),
    path("runner/<str:runner_token>/clips/<int:clip_id>.mp4", runner.own_clip, name="own_clip"),
    path("runner/<str:runner_token>/clips/<int:clip_id>.jpg", runner.own_poster, name="own_poster"),
    path("volunteer/<str:volunteer_token>/", include(volunteer_pages)),
    path("races/<int:race_id>/", include(race_pages)),
]
