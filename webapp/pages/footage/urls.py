from django.urls import path

from webapp.pages.footage import camera, clip, recordings, removed, review, table
from webapp.transfer import files, tus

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
    path("clips/<int:clip_id>/scan/", clip.scan_instead, name="scan_instead"),
    path("recordings/", recordings.recording_list, name="recordings"),
    path("recordings/<int:scan_id>/", recordings.change_recording, name="recording"),
    path("recordings/<int:scan_id>/still/", files.scan_still, name="scan_still"),
    path("cameras/<int:camera_id>/", camera.camera_page, name="camera"),
    path("cameras/<int:camera_id>/public/", camera.set_camera_public, name="camera_public"),
    path("review/", review.next_passage, name="review"),
    path("review/<int:passage_id>/", review.passage_page, name="passage"),
    path("review/<int:passage_id>/erase/", removed.erase_passage, name="erase_passage"),
    path("statements/<int:statement_id>/", review.withdraw_statement, name="withdraw_statement"),
    path("deleted/", removed.deleted_footage, name="deleted_footage"),
    path("deleted/<int:deletion_id>/", removed.settle_deletion, name="settle_deletion"),
    path("erased/", removed.erased_runners, name="erased_runners"),
    path("tracks/<int:track_id>/<str:kind>/", files.preview, name="preview"),
]
