from django.urls import path

from webapp.footage.views import clip, files, table, tus

urlpatterns = [
    path("uploads/", tus.create, name="uploads"),
    path("uploads/<uuid:upload_id>", tus.resume, name="upload"),
    path("clips/", table.clip_table, name="clips"),
    path("clips/progress/", table.clip_progress, name="clip_progress"),
    path("clips/folder/", table.place_folder, name="place_folder"),
    path("clips/jobs/", table.control_jobs, name="clip_jobs"),
    path("clips/<int:clip_id>/", clip.clip_page, name="clip"),
    path("clips/<int:clip_id>/jobs/", table.control_jobs, name="clip_job"),
    path("clips/<int:clip_id>/match/", table.match_clip, name="match_clip"),
    path("clips/<int:clip_id>/pick/<int:track_id>/", clip.pick_runner, name="pick_runner"),
    path("clips/<int:clip_id>/delete/", clip.remove_clip, name="remove_clip"),
    path("clips/<int:clip_id>/original/", files.original, name="original"),
    path("tracks/<int:track_id>/<str:kind>/", files.preview, name="preview"),
]
