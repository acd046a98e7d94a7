"""Everything that a user's program may call, one line each, to compare two versions by."""

import inspect
import re
from pkgutil import resolve_name

from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver
from drf_spectacular.generators import SchemaGenerator

# The manual shows these.
_PYTHON = """
    ml.forecast.arrivals.forecast_arrivals ml.forecast.plausibility.judge_splits
    ml.forecast.race.Race ml.simulator.plan_race ml.simulator.timing_csv ml.simulator.write_clip
    ml.simulator.long_take.write_recording ml.simulator.recording.plan_recording
    ml.timing.Answers ml.timing.read_timing
    webapp.timing.importing.preview_file webapp.timing.importing.import_file
    webapp.timing.reading.File webapp.timing.plan.Consent webapp.timing.undo.undo_import
    webapp.races.sightings.record_sighting webapp.races.arrays.race_arrays
    webapp.races.arrays.kept_arrays webapp.board.models.note_changed_splits
    webapp.races.sightings.store_sightings
"""


def _python():
    for name in _PYTHON.split():
        parameters = inspect.signature(resolve_name(name)).parameters.values()
        for place, each in enumerate(parameters):
            yield f"python {name} {each.name}"
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                yield f"python {name} {each.name} is argument {place}"


def _commands():
    for name, app in get_commands().items():
        if app.startswith(("webapp", "workers")):
            parser = load_command_class(app, name).create_parser("splitsight", name)
            yield f"command {name}"
            for option in re.findall(r"(?<=[\[ ])--[a-z][\w-]*", parser.format_usage()):
                yield f"command {name} {option}"


def _urls(patterns, prefix=""):
    for each in patterns:
        path = prefix + re.sub(r"<[^>]*>", "<>", str(each.pattern))
        if isinstance(each, URLResolver):
            yield from _urls(each.url_patterns, path)
        elif not path.startswith("api/"):
            yield f"url /{path}"


def _keys(schema, components, path):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {value}" for value in schema.get("enum", ()))
    for inner in (*schema.get("allOf", ()), *schema.get("oneOf", ()), schema.get("items")):
        yield from _keys(inner, components, path) if inner else ()
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _keys(inner, components, f"{path}.{name}")


def _api():
    schema = SchemaGenerator().get_schema(public=True)
    components = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield (call := f"api {method} {path}")
            yield from (f"{call} ?{each['name']}" for each in operation.get("parameters", ()))
            bodies = {"request": operation.get("requestBody", {})} | operation["responses"]
            for name, body in bodies.items():
                yield f"{call} {name}"
                for content in body.get("content", {}).values():
                    yield from _keys(content.get("schema", {}), components, f"{call} {name}")


def interface():
    return sorted({*_python(), *_commands(), *_urls(get_resolver().url_patterns), *_api()})
