from django.urls import path

from webapp.analysis.views import leaderboard, report

urlpatterns = [
    path("leaderboard/", leaderboard.leaderboard, name="leaderboard"),
    path("leaderboard.csv", leaderboard.leaderboard_csv, name="leaderboard_csv"),
    path("report/", report.report, name="report"),
    path("train/", report.train_again, name="train_again"),
    path("weights/", report.switch_weights, name="switch_weights"),
]
