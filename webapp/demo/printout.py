"""The leaderboard and the report as text."""

from collections.abc import Iterator

from webapp.analysis.models import Model
from webapp.analysis.results import clip_results, left_out_because
from webapp.analysis.status import model_status, rivals
from webapp.base.formats import duration, signed_minutes
from webapp.races.models import Race


def leaderboard_lines(race: Race) -> Iterator[str]:
    row = "{:<16}{:>6}{:>12}{:>12}{:>12}".format
    yield f"Leaderboard of {race.name} (simulated)"
    yield row("Point", "Bib", "Predicted", "Actual", "Difference")
    predicted = clip_results(race).filter(predicted_seconds__isnull=False)
    for clip in predicted.order_by("point__order", "actual_seconds"):
        times = map(duration, (clip.predicted_seconds, clip.actual_seconds))
        line = row(str(clip.point), clip.bib, *times, signed_minutes(clip.difference_seconds))
        yield f"{line}  {left_out_because(clip).replace('_', ' ')}".rstrip()


def report_lines(model: Model) -> Iterator[str]:
    scores = model_status(model.race).scores if model.race else None
    assert scores, "the demo prints its report once it has a model"
    report, evaluation, main = scores.report, scores.evaluation, scores.main
    own, baseline = main["model"], main["baselines"]["point_median"]
    yield "Report (a simulated race: it says nothing about accuracy on real footage)"
    yield main["verdict"]["text"]
    yield f"{model.regressor_name} on {model.config}. {model.recipe.value.summary}"
    yield f"{evaluation['clips']} clips of {evaluation['runners']} runners. {report.protocol_name}."
    yield f"{'MAE':<10}{'minutes':>10}{'normalised':>12}{'point median, minutes':>24}"
    names = ["Overall", "Q1", "Q2", "Q3", "Q4"]
    for name, a, b in zip(
        names, [own, *own["quartiles"]], [baseline, *baseline["quartiles"]], strict=True
    ):
        yield f"{name:<10}{a['mae_minutes']:>10.1f}{a['mae']:>12.4f}{b['mae_minutes']:>24.1f}"
    for name, rival in rivals(main):
        yield f"{name}: {rival['mae_minutes']:.1f} minutes"
