from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from ml.timing.details import BIRTH_YEARS, OLDEST_AGE
from webapp.actions.times import TimeKey
from webapp.base.units import Units
from webapp.base.zones import zone_choices
from webapp.pages.based_on import BasedOnForm
from webapp.pages.races.fields import ElapsedField, WallTimeField
from webapp.races.models import BIB_LENGTH, NAME_LENGTH, Event, Race, Runner, Side
from webapp.races.wall_time import on_the_wall
from webapp.races.years import first_day, in_next_year, usual_next_day


class RaceForm(BasedOnForm):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH)
    start = WallTimeField(
        label=gettext_lazy("Start"),
        required=False,
        help_text=gettext_lazy("Local time of the gun. Needed only for times given by the clock."),
    )
    time_zone = forms.ChoiceField(
        label=gettext_lazy("Time zone"), choices=zone_choices, initial="UTC"
    )


class EventForm(BasedOnForm):
    prefix = "event"

    name = forms.CharField(label=gettext_lazy("Event's name"), max_length=NAME_LENGTH)
    units = forms.ChoiceField(
        label=gettext_lazy("Units"),
        choices=Units.choices,
        help_text=gettext_lazy("For every page of the event. Changing them moves no point."),
    )

    def __init__(self, event: Event, data: Any = None) -> None:
        super().__init__(data, initial={"name": event.name, "units": event.units})


class NextYearForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Event's name"), max_length=NAME_LENGTH)
    first_day = forms.DateField(
        label=gettext_lazy("Day of the first start"),
        help_text=gettext_lazy("Starts and cut-offs keep their time of day."),
        error_messages={"invalid": gettext_lazy("That is not a date.")},
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
    )

    def __init__(self, event: Event, data: Any = None) -> None:
        day = usual_next_day(event)
        name = in_next_year(event.name, first_day(event), day)
        super().__init__(data, initial={"name": name, "first_day": day})
        if day is None:
            del self.fields["first_day"]

    def name_and_day(self) -> tuple[str, date | None]:
        """A name that was left as it was offered follows the year of the chosen day."""
        name = self.cleaned_data["name"] if "name" in self.changed_data else ""
        return name, self.cleaned_data.get("first_day")


class WaveForm(BasedOnForm):
    id = forms.IntegerField(widget=forms.HiddenInput)
    start = WallTimeField(required=False)


WavesForm = forms.formset_factory(WaveForm, extra=0)


class RunnerForm(BasedOnForm):
    bib = forms.CharField(label=gettext_lazy("Bib"), max_length=BIB_LENGTH, required=False)
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH, required=False)


def _detail_field(name: str, **options: Any) -> Any:
    return Runner._meta.get_field(name).formfield(**options)  # type: ignore[union-attr]


class RunnerDetailsForm(RunnerForm):
    sex = _detail_field("sex", label=gettext_lazy("Sex"))
    age = _detail_field("age", label=gettext_lazy("Age"), min_value=1, max_value=OLDEST_AGE)
    birth_year = _detail_field(
        "birth_year",
        label=gettext_lazy("Year of birth"),
        min_value=BIRTH_YEARS[0],
        max_value=BIRTH_YEARS[-1],
    )
    category = _detail_field(
        "category",
        label=gettext_lazy("Category"),
        help_text=gettext_lazy("Leave it empty to rank them in their age group."),
    )
    club = _detail_field("club", label=gettext_lazy("Club"))
    country = _detail_field("country", label=gettext_lazy("Country"))
    emergency_phone = _detail_field(
        "emergency_phone",
        label=gettext_lazy("Emergency phone"),
        help_text=gettext_lazy("Only editors and owners see it."),
        widget=forms.TelInput({"autocomplete": "off"}),
    )
    status = forms.ChoiceField(
        label=gettext_lazy("Status"), choices=Runner.Status.choices, required=False
    )
    drop_point: Any = forms.ModelChoiceField(
        None, label=gettext_lazy("Dropped at (point)"), required=False
    )
    drop_seconds = ElapsedField(label=gettext_lazy("Dropped at (race time)"), required=False)
    wave: Any = forms.ModelChoiceField(None, label=gettext_lazy("Wave"), required=False)
    own_start = WallTimeField(
        label=gettext_lazy("Own start"),
        required=False,
        help_text=gettext_lazy("Only if they did not start with the others."),
    )

    def __init__(self, runner: Runner, data: Any = None) -> None:
        race, shown = runner.race, {name: getattr(runner, name) for name in self.base_fields}
        shown["own_start"] = runner.own_start and on_the_wall(runner.own_start, race.event.zone)
        super().__init__(data, initial=shown)
        for name, choices in (("drop_point", race.points.all()), ("wave", race.waves.all())):
            field = self.fields[name]
            assert isinstance(field, forms.ModelChoiceField)
            field.queryset = choices
            # Left to itself, the widget reads them again.
            field.choices = [("", field.empty_label), *((each.pk, str(each)) for each in choices)]
            if not choices:
                del self.fields[name]


class MoveForm(forms.Form):
    def __init__(self, race: Race, data: Any = None) -> None:
        super().__init__(data)
        self.others = race.event.races.exclude(pk=race.pk)
        self.fields["race"] = forms.ModelChoiceField(
            self.others, label=gettext("Move to"), empty_label=None
        )


class SplitsForm(BasedOnForm):
    """A runner's in and out time at every point."""

    def __init__(self, runner: Runner, data: Any = None) -> None:
        super().__init__(data)
        self.points = list(runner.race.points.all())
        self.splits = {split.point_id: split for split in runner.splits.all()}
        self.keys: dict[str, TimeKey] = {}
        for point in self.points:
            for side in Side.values:
                self.keys[name := f"{side}_{point.pk}"] = (runner.pk, point.pk, side)
                seconds = getattr(self.splits.get(point.pk), f"{side}_seconds", None)
                field = self.fields[name] = ElapsedField(required=False, initial=seconds)
                field.widget.attrs["aria-label"] = f"{point.name}, {gettext(side)}"

    def clean(self) -> None:
        names = (name for name in self.data if name.startswith(("in_", "out_")))
        typed = (name for name in names if self.data[name] != self.data.get(f"initial-{name}", ""))
        if any(name not in self.fields for name in typed):
            sentence = gettext("Someone has removed a point at which you typed a time.")
            raise forms.ValidationError(sentence)

    def by_key(self, times: dict[str, Any]) -> dict[TimeKey, Any]:
        return {self.keys[name]: seconds for name, seconds in times.items()}

    def show_conflicts(self, conflicts: Any) -> None:
        names = {key: name for name, key in self.keys.items()}
        super().show_conflicts({names[key]: versions for key, versions in conflicts.items()})
