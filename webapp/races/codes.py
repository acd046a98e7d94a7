"""The stored messages about races, runners and their times."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code
from webapp.base.units import Units
from webapp.races.models import Runner

RACE = Code("races.race", gettext_lazy("Race {name}"))
OF_BIB = Code("races.of_bib", gettext_lazy("Bib {bib}, {sentence}"))
OF_NO_BIB = Code("races.of_no_bib", gettext_lazy("No bib, {sentence}"))
POINT_IN = Code("races.point_in", gettext_lazy("{point} in"))
POINT_OUT = Code("races.point_out", gettext_lazy("{point} out"))
MANY_TIMES = Code("races.many_times", gettext_lazy("Many times at once"))
COUNT_CHANGED = Code("races.count_changed", gettext_lazy("{count} changed"))
RUNNER_AND_SPLITS = Code("races.runner_and_splits", gettext_lazy("runner and splits"))
IMPORT = Code("races.import", gettext_lazy("Import of {file_name}"))
BACKWARDS = Code("races.backwards", gettext_lazy("Goes backwards"))
TOO_FAST = Code("races.too_fast", gettext_lazy("Too fast"))
TOO_SLOW = Code("races.too_slow", gettext_lazy("Too slow"))
ARCHIVE = Code("races.archive", gettext_lazy("Archive"))
DOWNLOADED = Code("races.downloaded", gettext_lazy("Downloaded"))
FROM_ARCHIVE = Code("races.from_archive", gettext_lazy("Imported from an archive"))
COPY = Code("races.copy", gettext_lazy("Copied from {of}"))
RUNNER = Code("races.runner", gettext_lazy("runner"))
ADDED = Code("races.added", gettext_lazy("Added"))
CHANGED = Code("races.changed", gettext_lazy("Changed"))
YES = Code("races.yes", gettext_lazy("Yes"))
NO = Code("races.no", gettext_lazy("No"))
POINT = Code("races.point", gettext_lazy("Point {name}"))
ROUTE = Code("races.route", gettext_lazy("Route"))
REVERSED = Code("races.reversed", gettext_lazy("Reversed"))
WAVE = Code("races.wave", gettext_lazy("Wave {name}"))
FIELD_OF = Code("races.field_of", gettext_lazy("{subject}: {field}"))
SIGHTING_AT = Code("races.sighting_at", gettext_lazy("sighting at {place}, {time}"))
TAKEN_BACK = Code("races.taken_back", gettext_lazy("Taken back"))
SET_ASIDE = Code("races.set_aside", gettext_lazy("Set aside"))
CHOSEN = Code("races.chosen", gettext_lazy("Chosen"))
READ_AS_BIB = Code("races.read_as_bib", gettext_lazy("Read as bib {bib}"))
GIVEN = Code("races.given", gettext_lazy("Given to this runner"))

# The fields that people edit, as pages, previews and the audit trail name them.
FIELDS = {
    name: Code(f"races.field_{name}", label)
    for name, label in {
        "bib": gettext_lazy("Bib"),
        "name": gettext_lazy("Name"),
        "sex": gettext_lazy("Sex"),
        "age": gettext_lazy("Age"),
        "birth_year": gettext_lazy("Year of birth"),
        "category": gettext_lazy("Category"),
        "club": gettext_lazy("Club"),
        "country": gettext_lazy("Country"),
        "emergency_phone": gettext_lazy("Emergency phone"),
        "status": gettext_lazy("Status"),
        "wave": gettext_lazy("Wave"),
        "start": gettext_lazy("Start"),
        "time_zone": gettext_lazy("Time zone"),
        "units": gettext_lazy("Units"),
        "order": gettext_lazy("Position"),
        "km": gettext_lazy("Distance (km)"),
        "listed_climb_m": gettext_lazy("Climb (m)"),
        "listed_altitude_m": gettext_lazy("Altitude (m)"),
        "place_name": gettext_lazy("Place"),
        "course_goes_on": gettext_lazy("The course goes on beyond it"),
        "cutoff_seconds": gettext_lazy("Cut-off"),
        "cutoff_time": gettext_lazy("Cut-off by the clock"),
        "drop_point": gettext_lazy("Dropped at (point)"),
        "drop_seconds": gettext_lazy("Dropped at (race time)"),
        "own_start": gettext_lazy("Own start"),
        "start_offset_seconds": gettext_lazy("Start, after the gun"),
    }.items()
}
UNITS = {units: Code(f"races.units_{units}", label) for units, label in Units.choices}
STATUSES = {
    status: Code(f"races.status_{status.lower() or 'entered'}", label)
    for status, label in Runner.Status.choices
}
