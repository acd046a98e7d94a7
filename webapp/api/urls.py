from django.urls import path, re_path
from rest_framework.routers import SimpleRouter

from webapp.api import documentation, errors
from webapp.api.base import Resource
from webapp.api.resources import (
    attention,
    cameras,
    clips,
    course,
    feeds,
    forecasts,
    gait,
    jobs,
    live,
    models,
    predictions,
    races,
    recordings,
    results,
    route,
    runners,
    sharing,
    stations,
    studies,
    team_models,
    times,
    timing_files,
    uploads,
    webhooks,
)

OF_A_TEAM: dict[str, type[Resource]] = {
    "events": races.Events,
    "races": races.Races,
    "team-models": team_models.TeamModels,
    "webhooks": webhooks.Webhooks,
    "deliveries": webhooks.Deliveries,
}
OF_A_RACE: dict[str, type[Resource]] = {
    "places": course.Places,
    "points": course.Points,
    "route": route.Routes,
    "waves": course.Waves,
    "runners": runners.Runners,
    "sightings": times.Sightings,
    "splits": times.Splits,
    "live-cameras": live.LiveCameras,
    "feeds": feeds.Feeds,
    "mats": feeds.Mats,
    "chips": feeds.Chips,
    "timing-imports": timing_files.TimingImports,
    "results": results.Results,
    "forecasts": forecasts.Forecasts,
    "attention": attention.Attention,
    "notes": attention.Notes,
    "drops": stations.Drops,
    "stations": stations.Stations,
    "cameras": cameras.Cameras,
    "recordings": recordings.Recordings,
    "uploads": uploads.Uploads,
    "passages": cameras.Passages,
    "statements": cameras.Statements,
    "deletions": recordings.Deletions,
    "tracks": clips.Tracks,
    "clips": clips.Clips,
    "jobs": jobs.Jobs,
    "models": models.Models,
    "predictions": predictions.Predictions,
    "leaderboard": predictions.Leaderboard,
    "gait": gait.Gaits,
    "watch-list": gait.WatchList,
    "reports": models.Reports,
    "studies": studies.Studies,
    "embeddings": studies.Embeddings,
    "privacy": sharing.Privacy,
    "runner-links": sharing.RunnerLinks,
    "volunteer-links": sharing.VolunteerLinks,
    "changes": sharing.Changes,
}

router = SimpleRouter(use_regex_path=False)
for name, resource in OF_A_TEAM.items():
    router.register(name, resource, name)
for name, resource in OF_A_RACE.items():
    router.register(f"races/<int:race_id>/{name}", resource, name)

app_name = "api"
urlpatterns = [
    path("", documentation.browsable, name="documentation"),
    path("openapi.yaml", documentation.schema, name="schema"),
    *router.urls,
    re_path("", errors.unknown_path, name="unknown"),
]
