"""What each JSON field holds, with the ids inside it."""

from collections.abc import Callable
from datetime import UTC
from functools import cache, partial
from typing import Annotated, Any, NotRequired
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    Strict,
    StrictBool,
    StrictInt,
    TypeAdapter,
    ValidationInfo,
    with_config,
)
from typing_extensions import TypedDict

from ml.encoders import gait, recipe
from ml.errors import InputError
from ml.regression.fitting import REGRESSORS
from ml.regression.model_file import Card
from ml.regression.protocols import PROTOCOLS
from ml.route import gpx, joining, line
from ml.scanning.rules import checked_rules
from ml.study.exports import study_files
from webapp.analysis.models import Recipe
from webapp.archive.values import (
    UNCHANGED,
    Count,
    Estimate,
    Number,
    Share,
    checked_by,
    one_of,
    reference,
    require,
    text,
    type_of,
)
from webapp.footage.models import Passage, Scan
from webapp.races.models import BIB_LENGTH, Camera, Race, RecordingPoint, Runner, Sighting, Wave
from webapp.races.wall_time import instant_of
from webapp.timing.choices import SKIP


def record(required: dict[str, Any], optional: dict[str, Any] | None = None, **config: Any) -> Any:
    """An object with these keys and, unless `extra` says otherwise, no others."""
    keys = required | {key: NotRequired[kind] for key, kind in (optional or {}).items()}
    settings = ConfigDict(**{"extra": "forbid"} | config)  # type: ignore[typeddict-item]
    return with_config(settings)(TypedDict("Record", keys))  # type: ignore[operator]


def listed(kind: Any, least: int = 0, most: int | None = None) -> Any:
    return Annotated[list[kind], Field(min_length=least, max_length=most)]


def row(*kinds: Any) -> Any:
    return tuple[kinds]  # type: ignore[valid-type]


def mapped(keys: Any, values: Any) -> Any:
    return dict[keys, values]


def checked(kind: Any, check: Callable[[Any], object]) -> Any:
    return Annotated[kind, checked_by(check)]


def _verbatim(kind: Any, check: Callable[[Any], object] = bool) -> Any:
    return Annotated[kind, UNCHANGED, checked_by(check)]


def _carried(kind: Any, ids: int = 1) -> Any:
    """Rows that open with so many ids, without those about something that stays behind."""
    return Annotated[list[kind], AfterValidator(lambda rows: [r for r in rows if all(r[:ids])])]


_zones = cache(available_timezones)
TIME_ZONE = checked(text(), lambda name: require(name in _zones(), "there is no such time zone"))
TEXTS = listed(text())
KM = Annotated[float, Strict(), Field(ge=0, le=100_000)]
SHA256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
REGRESSOR, PROTOCOL, CONTEXT = one_of(*REGRESSORS), one_of(*PROTOCOLS), one_of(*recipe.CONTEXTS)

WEIGHT_SET = one_of(*recipe.DETECTOR_FILES)


def _check_wall_time(given: str) -> None:
    if given:
        require("1000" < given < "4000", "it is not a time between the years 1000 and 4000")
        instant_of(given, UTC)


WALL_TIME = checked(text(32), _check_wall_time)
FORMER_ENTRIES = _carried(row(reference(Race), text(BIB_LENGTH)))


def _between(least: float, most: float) -> Any:
    return Annotated[float, Strict(), Field(ge=least, le=most)]


def _check_line(given: dict[str, Any]) -> None:
    count = len(given["latitude"])
    are_equal = len(given["longitude"]) == count and len(given["altitude_m"]) in (0, count)
    require(are_equal and len(given["climb_m"]) == len(given["altitude_m"]), "its lists differ")


_HEIGHTS = listed(_between(-1e7, 1e7))
_LINE = {
    "length_km": _between(joining.LEAST_KM, joining.MOST_KM),
    "latitude": listed(_between(-90, 90), 2, line.MOST_SAMPLES),
    "longitude": listed(_between(-1e5, 1e5)),
    "altitude_m": _HEIGHTS,
    "climb_m": _HEIGHTS,
}
LINE = checked(record(_LINE), _check_line)
WAYPOINTS = listed(row(text(), _between(-90, 90), _between(-180, 180)), most=gpx.MAX_WAYPOINTS)

_EDITED = {model.__name__: model for model in (Race, RecordingPoint, Runner, Wave)}
_EDITED_FIELDS = {
    "Race": "start wall_start",
    "RecordingPoint": """
        km km_by_route cutoff_seconds wall_cutoff order course_goes_on
        listed_climb_m listed_altitude_m
    """,
    "Runner": """
        bib name wave own_start wall_own_start start_offset_seconds
        stated_status stated_drop_point stated_drop_seconds last_point_at_drop
        sex age birth_year category club country emergency_phone
    """,
    "Wave": "start wall_start",
}


@cache
def _edit_values(model_name: str, name: str) -> TypeAdapter:
    field = _EDITED[model_name]._meta.get_field(name)
    kind = type_of(field, WALL_TIME if name.startswith("wall_") else None)
    kind = kind if field.is_relation else _verbatim(kind)
    return TypeAdapter(row(reference(_EDITED[model_name]), kind, kind))


def _crossed_edits(
    fields: dict[str, str], edits: list[tuple[Any, ...]], info: ValidationInfo
) -> list[tuple[Any, ...]]:
    crossed = []
    for model_name, given_id, name, given_old, given_new in edits:
        require(name in fields[model_name].split(), "a timing file cannot change that field")
        given = (given_id, given_old, given_new)
        pk, old, new = _edit_values(model_name, name).validate_python(given, context=info.context)
        if pk and (new is None) == (given_new is None):
            crossed.append((model_name, pk, name, old, new))
    return crossed


def _carried_ids(model: Any) -> Any:
    return Annotated[listed(reference(model)), AfterValidator(lambda ids: [*filter(None, ids)])]


def _overwritten(model: Any) -> Any:
    return row(one_of(model.__name__), reference(model), text(40))


def journal(**edited_fields: str) -> Any:
    """A keyword names a model whose fields had other names in an earlier format."""
    return record(
        {
            "created": record({}, {name: _carried_ids(model) for name, model in _EDITED.items()}),
            "edits": Annotated[
                listed(row(one_of(*_EDITED), StrictInt, text(), Any, Any)),
                AfterValidator(partial(_crossed_edits, _EDITED_FIELDS | edited_fields)),
            ],
            "superseded": _carried(row(reference(Sighting), one_of(*Sighting.Standing.values))),
        },
        {"overwritten": _carried(_overwritten(Runner) | _overwritten(RecordingPoint), 2)},
    )


def _crossed_answers(answers: dict[str, str], info: ValidationInfo) -> dict[str, str]:
    """The next such file skips the races that stayed behind, and asks about their points."""
    crossed = {}
    for key, answer in answers.items():
        kind, is_named, _ = key.partition(":")
        if is_named and kind in ("race", "point") and answer.isdecimal():
            model = Race if kind == "race" else RecordingPoint
            if pk := info.context.reference(model, int(answer)):  # type: ignore[union-attr]
                crossed[key] = str(pk)
            elif model is Race:
                crossed[key] = SKIP
        else:
            crossed[key] = answer
    return crossed


ANSWERS: Any = Annotated[mapped(text(), text()), AfterValidator(_crossed_answers)]


def _check_rules(rules: dict[str, Any]) -> None:
    try:
        checked_rules(rules)
    except InputError as error:
        raise ValueError("the line is too short") from error


_QUAD = listed(Share, 4, 4)
RULES = _verbatim(
    record({}, {"line": _QUAD | None, "both_ways": StrictBool, "ignored": listed(_QUAD)}),
    _check_rules,
)
_PIXELS = Annotated[StrictInt, Field(gt=0, le=2**16)]
_WHOLE = Annotated[StrictInt, Field(gt=-(2**63), lt=2**63)]
MEASURED = record(
    dict.fromkeys(["width", "height", "source_width", "source_height"], _PIXELS)
    | {"seconds": Annotated[Number, Field(gt=0, le=1e7)], "first_seconds": Number},
    {
        **dict.fromkeys(["allow_damage", "is_mirrored"], StrictBool),
        "slowdown": Annotated[Number, Field(gt=0.001, le=10_000)],
        **dict.fromkeys(["restarts", "keyframes"], listed(listed(_WHOLE, 2, 2))),
    },
)
PART_COUNT = Annotated[StrictInt, Field(gt=0, le=100_000)]
SPANS = listed(row(Number, Number))
BIB_CHANGES = listed(listed(Number, 6, 6))
BOX = listed(Number, 4, 4)
VIEWS = listed(
    record({"seconds": Number, "box": BOX, "nearer": listed(BOX), "farther": listed(BOX)})
)
CONFIDENCES = mapped(text(), Number)
CANDIDATES = _carried(row(reference(Runner), reference(RecordingPoint), Number, Number | None), 2)

RECIPE = _verbatim(
    record(
        {
            "backbone": one_of(*recipe.BACKBONES),
            "flow": one_of(*recipe.FLOW_METHODS),
            "flow_sha256": SHA256 | None,
            **dict.fromkeys(["detector_sha256", "rgb_sha256", "pooling"], text()),
        },
        {"framing": text(), "version": Count},
    )
)
RECIPES = _carried_ids(Recipe)
# A point that is gone keeps its place in the list.
POINT_IDS = listed(reference(RecordingPoint) | None)
VERSIONS = mapped(text(), text())
CARD = checked(mapped(text(), Any), lambda card: card and Card.model_validate(card, strict=True))
RIVALS = mapped(text(), Estimate)
GAIT = listed(Estimate, gait.MAP, gait.MAP)


def _results(required: dict[str, Any], optional: dict[str, Any] | None = None) -> Any:
    """Results may hold more than the pages read."""
    return record(required, optional, extra="ignore")


_INTERVAL = listed(Estimate, 2, 2)
# The report divides by it.
_SCALED = checked(Estimate, lambda mae: require(mae == 0 or mae > 1e-200, "it is too small"))
_MAE = {"mae": _SCALED, "mae_minutes": Estimate, "interval_minutes": _INTERVAL, "clips": Count}
_QUARTILE = _MAE | {"from_seconds": Number, "to_seconds": Number, "cumulative": _results(_MAE)}
_SCORES = _MAE | {"quartiles": listed(_results(_QUARTILE), 4, 4)}
_ERRORS = _results(_SCORES)
_LEAD = {"minutes": Estimate, "interval_minutes": _INTERVAL, "p_value": Share, "clear": StrictBool}
_LEADS = {"leads": mapped(text(), _results(_LEAD))}
_VERDICT = dict.fromkeys(["kind", "finding", "text"], text())
_ASSESSED = _results(
    {
        "model": _ERRORS,
        "baselines": _results(
            dict.fromkeys(["overall_median", "point_median"], _ERRORS),
            dict.fromkeys(["previous_split", "background"], _ERRORS),
        ),
        "verdict": _results(_VERDICT),
        "coverage": Share | None,
        "out_of_range": Count,
        "combined": _ERRORS | None,
        **_LEADS,
    },
    {"mlp": _ERRORS},
)
_COUNTS = {"clips": Count, "runners": Count}


def _check_protocols(evaluation: dict[str, Any]) -> None:
    found = evaluation["protocols"]
    needed = {evaluation["protocol"], *["by_runner"] * ("forward" in found)}
    require(needed <= found.keys(), "it lacks the results of its protocol")


EVALUATION = _verbatim(
    _results({"protocol": PROTOCOL, "protocols": mapped(PROTOCOL, _ASSESSED), **_COUNTS}),
    _check_protocols,
)

_SETTINGS = {
    "configs": TEXTS,
    "regressors": listed(REGRESSOR, 1, len(REGRESSORS)),
    "protocols": listed(PROTOCOL, 1, len(PROTOCOLS)),
    "repeats": Annotated[StrictInt, Field(gt=0, le=1000)],
    "seed": Annotated[StrictInt, Field(ge=0)],
}
STUDY_SETTINGS = _verbatim(record(_SETTINGS))
_CELL = {"config": text(), "regressor": REGRESSOR, "protocol": PROTOCOL}
_DOTS = _results({"name": text(), "seconds": listed(_INTERVAL, 1)})
_STUDY = TypeAdapter(
    _results(
        {
            "results": listed(_results(_CELL | _SCORES)),
            "baselines": listed(_results({"name": text(), "protocol": PROTOCOL} | _SCORES)),
            "verdicts": listed(_results(_CELL | _VERDICT | _LEADS)),
            "backbones": listed(
                _results({"backbone": text(), "protocol": PROTOCOL}, {"missing": text(), **_SCORES})
            ),
            "crt_hours": _results(
                {
                    "edges": listed(Number, 2),
                    "points": listed(_results({"name": text(), "clips": listed(Count)})),
                }
            ),
            "notes": TEXTS,
            "provenance": _results(_SETTINGS | {"versions": VERSIONS}),
            **_COUNTS,
        },
        {"scatter": listed(_results(_CELL | {"points": listed(_DOTS, 1)})), "caveats": TEXTS},
    )
)


def _check_study(results: dict[str, Any]) -> None:
    """Its parts name each other's rows, and laying them out shows whether they all fit."""
    if results:
        _STUDY.validate_python(results)
        judged = {verdict["protocol"] for verdict in results["verdicts"]}
        require(judged >= set(results["provenance"]["protocols"]), "a protocol has no verdict")
        try:
            study_files(results, paper=True)
        except (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError) as error:
            raise ValueError("its tables cannot be laid out") from error


STUDY_RESULTS = checked(mapped(text(), Any), _check_study)
# A worker writes these files to a folder.
STUDY_FILE_NAME = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,90}\.(npz|csv)$")]

JOB_ARGUMENTS = record(
    {},
    {
        "scan": reference(Scan),
        "part": Count,
        "passage": reference(Passage),
        "camera": reference(Camera),
        "recipe": reference(Recipe),
        "context": CONTEXT,
        "weight_set": WEIGHT_SET,
    },
)
