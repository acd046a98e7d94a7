from django.urls import path

from webapp.pages.analysis import leaderboard, report, study, versions, watch

urlpatterns = [
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("leaderboard.csv", leaderboard.leaderboard_csv, name="leaderboard_csv"),
    path("results.csv", leaderboard.results_csv, name="results_csv"),
    path("report/", report.report, name="report"),
    path("report/models/", versions.versions, name="model_versions"),
    path("report/models/<int:model_id>/file/", versions.download, name="model_file"),
    path("report/watch/", watch.watch_list, name="watch_list"),
    path("report/study/", study.study, name="study"),
    path("report/study/<str:file_name>", study.study_file, name="study_file"),
    path("train/", report.train_again, name="train_again"),
    path("weights/", report.switch_weights, name="switch_weights"),
]
