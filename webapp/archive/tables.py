"""The archive's tables, and what it leaves out. Every model, field and kind of job is in one.

A table's name and its fields' names are the format, and outlive a renaming in the models.
"""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any

from django.db import models
from pydantic import TypeAdapter

from ml.encoders.recipe import Recipe
from webapp.analysis import models as analysis
from webapp.archive import arrays, shapes
from webapp.archive.values import Estimate, require, type_of
from webapp.archive.words import WORDS
from webapp.footage import models as footage
from webapp.jobs.models import Job
from webapp.races import models as races
from webapp.sharing.models import Retention
from webapp.stations import models as stations

Row = dict[str, Any]


class Table:
    """`plain` names the fields whose column says all about them. The others have a shape."""

    def __init__(
        self,
        name: str,
        model: type[models.Model],
        plain: str,
        check: Callable[[Row], object] | None = None,
        /,
        **shaped: Any,
    ) -> None:
        self.name, self.model, self._check, self._shaped = name, model, check, shaped
        self.fields: dict[str, Any] = {
            key: model._meta.get_field(key) for key in [*plain.split(), *shaped]
        }
        self.has_bytes = any(isinstance(f, models.BinaryField) for f in self.fields.values())

    def formerly(self, **shaped: Any) -> "Table":
        """As an earlier format had it. A shape may be of a field that the model has since lost."""
        former = copy(self)
        former._shaped = self._shaped | shaped
        vars(former).pop("row_type", None)
        return former

    @cached_property
    def row_type(self) -> TypeAdapter:
        """An older archive lacks the fields that came later, which take their defaults."""
        required = dict[str, Any]()
        optional = {key: kind for key, kind in self._shaped.items() if key not in self.fields}
        for key, field in self.fields.items():
            has_default = field.has_default() or field.null or field.blank
            (optional if has_default else required)[key] = type_of(field, self._shaped.get(key))
        kind = shapes.record(required, optional)
        return TypeAdapter(shapes.checked(kind, self._check) if self._check else kind)


# The arguments of each kind of job that travels, in the order of its key.
JOB_ARGUMENTS = {
    "embed": (),
    "preview": (),
    "embed_context": ("recipe", "context"),
    "open_recording": ("scan",),
    "scan_part": ("scan", "part"),
    "scan_live": ("scan",),
    "find_passages": ("scan",),
    "read_bib": ("scan", "passage"),
    "cut_passage": ("scan", "passage"),
    "match_camera": ("camera",),
    "switch_weights": ("weight_set",),
    "train": (),
    "study": (),
}
_JOBS_OF_A_CLIP = ("embed", "preview", "embed_context")
_UNFINISHED = (Job.Status.WAITING, Job.Status.FAILED, Job.Status.CANCELLED)


def _check_sighting(row: Row) -> None:
    has_one = (row.get("clock_time") is None) != (row.get("elapsed_seconds") is None)
    require(has_one, "a sighting has either a clock time or an elapsed time")


def _check_recipe(row: Row) -> None:
    """Every team shares these rows, so none may come in under another's fingerprint."""
    require(Recipe(**row["settings"]).fingerprint == row["fingerprint"], "its fingerprint is wrong")


def _check_model(row: Row) -> None:
    is_teams = {row.get("race") is None, bool(row.get("name")), bool(row.get("card"))}
    require(len(is_teams) == 1, "a model has either a race, or a name and a card")


def _check_prediction(row: Row) -> None:
    low, high = row.get("combined_low_seconds"), row.get("combined_high_seconds")
    require((low is None) == (high is None), "it has half an interval")


def _check_job(row: Row) -> None:
    has_arguments = set(row.get("arguments", {})) == set(JOB_ARGUMENTS[row["kind"]])
    has_clip = bool(row.get("clip")) == (row["kind"] in _JOBS_OF_A_CLIP)
    require(has_arguments and has_clip, "it does not say what to work on")


# A row whose key is another row's, or a fingerprint, comes before all that refer to it.
TABLES = [
    Table("event", races.Event, "name units", time_zone=shapes.TIME_ZONE),
    Table(
        "race",
        races.Race,
        "event name start is_simulated has_erased_runner",
        wall_start=shapes.WALL_TIME,
    ),
    Table("retention", Retention, "race last_day deleted_at"),
    Table("waves", races.Wave, "race name start", wall_start=shapes.WALL_TIME),
    Table("places", races.Place, "event name"),
    Table(
        "points",
        races.RecordingPoint,
        "race place name order cutoff_seconds course_goes_on route_km km_by_route climb_m"
        " altitude_m listed_climb_m listed_altitude_m",
        km=shapes.KM,
        wall_cutoff=shapes.WALL_TIME,
        folder_names=shapes.TEXTS,
        former_names=shapes.TEXTS,
        corrected_fields=shapes.TEXTS,
    ),
    Table(
        "route",
        races.Route,
        "race file_name has_stated_direction",
        line=shapes.LINE,
        waypoints=shapes.WAYPOINTS,
    ),
    Table(
        "runners",
        races.Runner,
        "race bib name wave own_start start_offset_seconds status drop_point drop_seconds"
        " stated_status stated_drop_point stated_drop_seconds last_point_at_drop"
        " status_stated_at"
        " sex age birth_year category club country emergency_phone",
        wall_own_start=shapes.WALL_TIME,
        corrected_fields=shapes.TEXTS,
        former_entries=shapes.FORMER_ENTRIES,
    ),
    Table(
        "timing_imports",
        races.TimingImport,
        "race file_name created_at",
        lambda row: require("journal" in row, "it could not be undone"),
        summary=WORDS,
        answers=shapes.ANSWERS,
        headers=shapes.TEXTS,
        journal=shapes.journal(),
    ),
    Table(
        "sightings",
        races.Sighting,
        "place bib side source clock_time elapsed_seconds runner point point_is_inferred standing"
        " timing_import created_at lookup_bib reported_in ruling is_confirmed is_withdrawn"
        " is_superseded is_suspended",
        _check_sighting,
        wall_time=shapes.WALL_TIME,
    ),
    Table(
        "splits",
        races.Split,
        "runner point in_sighting out_sighting in_seconds out_seconds doubt confirmed",
    ),
    Table("closures", stations.Closure, "point is_closed at"),
    Table(
        "drops",
        stations.Drop,
        "place runner bib reported_in at received_at reason note is_withdrawn",
    ),
    Table("notes", stations.Note, "runner kind text place answer at", tokens=shapes.TEXTS),
    Table("cameras", races.Camera, "place name side clock_offset_seconds"),
    Table(
        "camera_setups",
        footage.CameraSetup,
        "camera typed_offset_seconds clock agreeing_runners",
        rules=shapes.RULES,
    ),
    Table(
        "recordings",
        footage.Recording,
        "event camera name file size_bytes created_at is_live",
        sha256=shapes.SHA256,
        measured=shapes.MEASURED,
    ),
    Table(
        "scans",
        footage.Scan,
        "recording race still camera_time start_seconds",
        part_count=shapes.PART_COUNT,
        lost=shapes.SPANS,
        bib_changes=shapes.BIB_CHANGES,
    ),
    Table("recovered_indexes", footage.RecoveredIndex, "recording", content=arrays.INDEX),
    Table("scan_parts", footage.ScanPart, "scan index", content=arrays.PART),
    Table(
        "tracks",
        footage.Track,
        "recording start_frame interest still video masked_video bib_picture shared_video"
        " shared_stamp",
        boxes=arrays.BOXES,
    ),
    Table(
        "clips",
        footage.Clip,
        "race recording track doubt bib runner point point_name bib_is_typed point_is_chosen",
    ),
    Table(
        "passages",
        footage.Passage,
        "scan track clip seconds is_cyclist verdict doubt",
        views=shapes.VIEWS,
        colours=arrays.COLOURS,
        confidences=shapes.CONFIDENCES,
        candidates=shapes.CANDIDATES,
        whole_trail=arrays.TRAIL,
    ),
    Table(
        "statements",
        footage.Statement,
        "kind recording seconds runner point race bib lap_index created_at passage sighting"
        " waits_for",
        box=shapes.BOX,
    ),
    Table(
        "erasures",
        footage.Erasure,
        "event is_certain seconds",
        sha256=shapes.SHA256,
        whole_trail=arrays.TRAIL,
    ),
    Table("recipes", analysis.Recipe, "fingerprint", _check_recipe, settings=shapes.RECIPE),
    Table(
        "embeddings",
        analysis.Embedding,
        "clip recipe",
        context=shapes.CONTEXT,
        vectors=arrays.VECTORS,
    ),
    Table(
        "models",
        analysis.Model,
        "race name version recipe config training_digest is_simulated created_at",
        _check_model,
        card=shapes.CARD,
        regressor=shapes.REGRESSOR,
        arrays=arrays.MODEL,
        point_ids=shapes.POINT_IDS,
        library_versions=shapes.VERSIONS,
    ),
    Table("reports", analysis.Report, "model race", evaluation=shapes.EVALUATION),
    Table(
        "predictions",
        analysis.Prediction,
        "model clip is_out_of_fold is_out_of_range is_warm_up",
        _check_prediction,
        rivals=shapes.RIVALS,
        **{f"{name}_seconds": Estimate for name in ("crt", "low", "high", "combined")},
        combined_low_seconds=Estimate,
        combined_high_seconds=Estimate,
    ).formerly(gait=shapes.GAIT),
    Table(
        "analysis",
        analysis.Analysis,
        "race recipe pinned_model borrowed_model model is_pinned timing",
        chosen_weights=shapes.WEIGHT_SET | shapes.one_of(""),
        lost_pin=WORDS,
        regressor=shapes.REGRESSOR,
    ),
    Table(
        "study",
        analysis.Study,
        "race recipe wants_backbones created_at",
        settings=shapes.STUDY_SETTINGS,
        contexts=shapes.listed(shapes.CONTEXT),
        backbone_recipes=shapes.RECIPES,
        results=shapes.STUDY_RESULTS,
        notes=shapes.listed(WORDS),
    ),
    Table(
        "study_files",
        analysis.StudyFile,
        "study",
        name=shapes.STUDY_FILE_NAME,
        content=arrays.STUDY_FILE,
    ),
    Table("study_pieces", analysis.StudyPiece, "study name", predicted_seconds=arrays.PREDICTED),
    Table(
        "jobs",
        Job,
        "clip priority",
        _check_job,
        reason=WORDS,
        kind=shapes.one_of(*JOB_ARGUMENTS),
        status=shapes.one_of(*(status.value for status in _UNFINISHED)),
        arguments=shapes.JOB_ARGUMENTS,
    ),
]

# Under each reason, apps, models and fields.
LEFT_OUT = {
    "Who may see a race is for the team that imports it to say.": """
        accounts api auth axes sessions webhooks races.Event.team analysis.Model.team
        sharing.Publication sharing.RunnerLink sharing.VolunteerLink footage.CameraSetup.is_public
    """,
    "A feed serves the whole event, and its reads travel as sightings.": "feeds",
    "A camera is live only here. Its times travel as sightings.": """
        live footage.Piece footage.Recording.grows_until
    """,
    "Accounts stay behind.": """
        races.TimingImport.created_by races.Sighting.created_by footage.Statement.created_by
        stations.Note.who
    """,
    "It names accounts, keys and links, and rows by their ids here.": "audit",
    "What someone has deleted is restored where it was, or not at all.": "footage.Deletion",
    "It is worked out again.": """
        races.Runner.folded_name analysis.Report.stamp analysis.ResultsStamp analysis.Embedding.gait
    """,
    "It is about another race.": """
        races.Race.earlier_editions races.RecordingPoint.earlier_points races.TimingImport.races
        races.Event.copied_from analysis.Study.other_race
    """,
    "An unfinished job is asked for afresh.": """
        jobs.Job.key jobs.Job.race jobs.Job.queue jobs.Job.due_at jobs.Job.run_again jobs.Job.claim
        jobs.Job.attempts jobs.Job.started_at jobs.Job.heartbeat_at jobs.Job.finished_at
        jobs.Job.stage jobs.Job.share_done jobs.Job.crashes
    """,
    "It means something only where it was written.": """
        contenttypes races.TimingStamp footage.Upload footage.SpentUpload jobs.Worker jobs.Turn
        stations.Contact stations.Entry storage.LooseFile storage.ClockReading
        stations.Note.submission
    """,
}
JOBS_LEFT_OUT = {
    "blur": "A runner's link asks for it, and links stay behind.",
    "join_pieces": "Nothing is exported while a file grows.",
    "train_team_model": "It is about other races too.",
    "expire_footage": "Workers ask for it once the day has passed.",
}
