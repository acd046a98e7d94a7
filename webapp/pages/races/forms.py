import re
from collections import Counter
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from ml.errors import InputError
from ml.timing.limits import MAX_POINTS
from ml.timing.model import Point
from ml.timing.time_cells import Form, format_duration, parse_time
from ml.timing.wording import tidy
from webapp.actions.races import check_course
from webapp.base.zones import zone_choices
from webapp.races.models import MOST_KM, NAME_LENGTH, Race, RecordingPoint, Runner, Wave
from webapp.races.runner_form import RunnerForm


class ElapsedField(forms.Field):
    """A time since the start, typed as 13:07:45, 13:07 or 13h07, and cleaned to seconds."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"placeholder": "h:mm:ss", "size": 7, "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        return format_duration(value) if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> float | None:
        if not (text := (value or "").strip()):
            return None
        time = parse_time(text)
        if time is None or time.form not in (Form.DURATION, Form.SHORT):
            raise forms.ValidationError(
                gettext("Write the time since the start, such as 13:07:45.")
            )
        return time.seconds

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "") != (data or "").strip()


def local_time_input() -> forms.DateTimeInput:
    return forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")


class RaceForm(forms.ModelForm):
    time_zone = forms.ChoiceField(
        label=gettext_lazy("Time zone"), choices=zone_choices, initial="UTC"
    )

    class Meta:
        model = Race
        fields = ["name", "start"]
        labels = {"name": gettext_lazy("Name"), "start": gettext_lazy("Start")}
        widgets = {"start": local_time_input()}
        help_texts = {
            "start": gettext_lazy(
                "Local time of the gun. Needed only for times given by the clock."
            )
        }

    def full_clean(self) -> None:
        # The start is typed in the zone that the same form names.
        zone = self.data.get("time_zone", "")
        is_named = "time_zone" in self.fields and zone in dict(zone_choices())
        with timezone.override(ZoneInfo(zone) if is_named else timezone.get_current_timezone()):
            super().full_clean()


class NewRaceForm(RaceForm):
    points = forms.CharField(
        label=gettext_lazy("Recording points"),
        required=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "Pine Ridge, 84\nFalcon Pass, 100.5"}),
        help_text=gettext_lazy(
            "One a line in course order, with its km after a comma if you know it. Leave "
            "this empty to take them from your timing file."
        ),
    )

    def clean_points(self) -> list[Point]:
        lines = [line.strip() for line in self.cleaned_data["points"].splitlines() if line.strip()]
        if len(lines) > MAX_POINTS:
            raise forms.ValidationError(
                gettext("A race has at most {max_points} points.").format(max_points=MAX_POINTS)
            )
        points, visits, taken = [], Counter[str](), set()
        for line in lines:
            with_km = re.fullmatch(
                r"(.+?)\s*[,;\t]\s*(?:km\s*)?(\d{1,5}(?:[.,]\d+)?)\s*(?:km)?", line
            )
            name, km = (
                (with_km[1], float(with_km[2].replace(",", "."))) if with_km else (line, None)
            )
            place = name = tidy(name)
            while name.casefold() in taken:
                visits[place] += 1
                name = f"{place} (lap {visits[place] + 1})"
            taken.add(name.casefold())
            if len(name) > NAME_LENGTH:
                raise forms.ValidationError(
                    gettext("A point's name has at most {name_length} characters.").format(
                        name_length=NAME_LENGTH
                    )
                )
            points.append(Point(name, km))
        return points


WavesForm = forms.modelformset_factory(
    Wave, fields=["start"], widgets={"start": local_time_input()}, extra=0, edit_only=True
)


class PointForm(forms.ModelForm):
    position = forms.IntegerField(label=gettext_lazy("Position"), min_value=0, required=False)
    km = RecordingPoint._meta.get_field("km").formfield(min_value=0, max_value=MOST_KM)
    cutoff_seconds = ElapsedField(label=gettext_lazy("Cut-off"), required=False)
    place_name = forms.CharField(
        label=gettext_lazy("Place"), max_length=NAME_LENGTH, required=False
    )

    class Meta:
        model = RecordingPoint
        fields = ["name", "km", "cutoff_seconds"]
        labels = {"name": gettext_lazy("Name")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = self[name].label
        if self.instance.pk:
            self.initial["position"] = self.instance.order
            if self.instance.place.name != self.instance.name:
                self.initial["place_name"] = self.instance.place.name


class _Course(forms.BaseModelFormSet):
    def clean(self) -> None:
        super().clean()
        removed = [f.instance for f in self.forms if f.cleaned_data.get("DELETE") and f.instance.pk]
        try:
            check_course((f.cleaned_data.get("name", "") for f in self.kept_forms()), removed)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def kept_forms(self) -> list[Any]:
        return [f for f in self.forms if f.cleaned_data and not f.cleaned_data.get("DELETE")]


CourseForm = forms.modelformset_factory(
    RecordingPoint, PointForm, formset=_Course, extra=2, can_delete=True, max_num=MAX_POINTS
)


class RunnerDetailsForm(RunnerForm):
    drop_seconds = ElapsedField(label=gettext_lazy("Dropped at (race time)"), required=False)

    class Meta:
        model = Runner
        fields = ["bib", "name", "status", "drop_point", "drop_seconds", "wave", "own_start"]
        labels = {
            **RunnerForm.Meta.labels,
            "status": gettext_lazy("Status"),
            "drop_point": gettext_lazy("Dropped at (point)"),
            "wave": gettext_lazy("Wave"),
            "own_start": gettext_lazy("Own start"),
        }
        widgets = {"own_start": local_time_input()}
        help_texts = {"own_start": gettext_lazy("Only if they did not start with the others.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        race = self.instance.race
        for name, choices in (("drop_point", race.points.all()), ("wave", race.waves.all())):
            field = self.fields[name]
            assert isinstance(field, forms.ModelChoiceField)
            field.queryset = choices
            if not choices:
                del self.fields[name]


class MoveForm(forms.Form):
    def __init__(self, race: Race, data: Any = None) -> None:
        super().__init__(data)
        self.others = race.event.races.exclude(pk=race.pk)
        self.fields["race"] = forms.ModelChoiceField(
            self.others, label=gettext("Move to"), empty_label=None
        )


class SplitsForm(forms.Form):
    """A runner's in and out time at every point. Only what the user changed is saved."""

    def __init__(self, runner: Runner, data: Any = None) -> None:
        super().__init__(data)
        self.points = list(runner.race.points.all())
        self.splits = {split.point_id: split for split in runner.splits.all()}
        for point in self.points:
            for side in ("in", "out"):
                field = self.fields[f"{side}_{point.pk}"] = ElapsedField(
                    required=False,
                    initial=getattr(self.splits.get(point.pk), f"{side}_seconds", None),
                    # A time that arrived while the page was open is not undone by saving the page.
                    show_hidden_initial=True,
                )
                field.widget.attrs["aria-label"] = f"{point.name}, {gettext(side)}"

    def changes(self) -> list[tuple[RecordingPoint, str, float | None]]:
        return [
            (point, side, self.cleaned_data[f"{side}_{point.pk}"])
            for point in self.points
            for side in ("in", "out")
            if f"{side}_{point.pk}" in self.changed_data
        ]
