"""The values that the API reference fills in, so that a call works as it stands.

Left to itself, Swagger UI fills every optional field with "string" or 0, which no call accepts.
An example here has the required fields and no others, unless `_ALSO` names some.
"""

from typing import Any

Schema = dict[str, Any]

# By the name of a field or header. Any other integer is an id, and is 1 until it is replaced.
_VALUES: dict[str, Any] = {
    "name": "Example",
    "bib": "417",
    "text": "Has the spare lamp",
    "time_zone": "Europe/Madrid",
    "url": "https://example.org/splitsight",
    # So that trying the example sends nobody's news to that address.
    "is_active": False,
    "last_day": "2099-12-31",
    "start": "2030-06-29T05:00:00+02:00",
    "camera_time": "2030-06-29T09:30:00+02:00",
    "elapsed_seconds": 30600,
    "in_seconds": 30600,
    "clock_offset_seconds": 0,
    "cutoff_seconds": 86400,
    "regressor": "default",
    "Tus-Resumable": "1.0.0",
    "Upload-Length": 1000,
    "Upload-Offset": 0,
    "Upload-Metadata": "filename NDE3Lm1wNA==",
}
# Optional fields without which a call is refused, or does nothing.
_ALSO = {
    "events_partial_update": ["name"],
    "races_partial_update": ["name"],
    "cameras_partial_update": ["clock_offset_seconds"],
    "clips_partial_update": ["bib"],
    "models_configure": ["regressor"],
    "notes_create": ["text"],
    "points_partial_update": ["cutoff_seconds"],
    "recordings_partial_update": ["camera_time"],
    "runners_create": ["bib", "name"],
    "runners_partial_update": ["name"],
    "sightings_create": ["elapsed_seconds"],
    "sightings_bulk": ["elapsed_seconds"],
    "splits_create": ["in_seconds"],
    "splits_bulk": ["in_seconds"],
    "waves_partial_update": ["start"],
    "webhooks_create": ["is_active"],
    "webhooks_partial_update": ["includes_steps"],
}


def add_examples(document: Schema) -> None:
    """To each request of an OpenAPI document."""
    shapes = document["components"]["schemas"]

    def resolved(schema: Schema) -> Schema:
        return shapes[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    def example(name: str, schema: Schema, also: list[str]) -> Any:
        schema = resolved(schema)
        if schema.get("type") == "object":
            wanted, fields = [*schema.get("required", []), *also], schema.get("properties", {})
            return {key: example(key, fields[key], also) for key in fields if key in wanted}
        if schema.get("type") == "array":
            return [example(name, schema["items"], also)]
        usual = True if schema.get("type") == "boolean" else schema.get("enum", [1])[0]
        return _VALUES.get(name, usual)

    for operation in (each for path in document["paths"].values() for each in path.values()):
        for parameter in operation.get("parameters", []):
            if parameter["in"] == "header" and parameter["name"] in _VALUES:
                parameter["example"] = _VALUES[parameter["name"]]
        bodies = operation.get("requestBody", {}).get("content", {})
        if body := bodies.get("application/json"):
            body["example"] = example("", body["schema"], _ALSO.get(operation["operationId"], []))
        if form := bodies.get("multipart/form-data"):
            for field in resolved(form["schema"])["properties"].values():
                field["example"] = field.get("default", "")
