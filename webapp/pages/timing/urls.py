from django.urls import path

from webapp.pages.timing import files, review, upload
from webapp.transfer import exports

urlpatterns = [
    path("timing/", files.timing, name="timing"),
    path("timing/preview/", upload.preview, name="preview_timing"),
    path("timing/import/", upload.import_timing, name="import_timing"),
    path("timing/imports/<int:import_id>/undo/", files.undo, name="undo_import"),
    path("timing/splits.csv", exports.export, {"extension": "csv"}, name="timing_csv"),
    path("timing/splits.xlsx", exports.export, {"extension": "xlsx"}, name="timing_xlsx"),
    path("timing/review/", review.review, name="review_timing"),
    path("timing/splits/<int:split_id>/", review.settle_split, name="settle_split"),
    path("timing/sightings/<int:sighting_id>/", review.choose_sighting, name="choose_sighting"),
    path("timing/unknown-bib/", review.settle_bib, name="settle_bib"),
]
