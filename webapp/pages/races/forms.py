import re
from collections import Counter
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from ml.timing.limits import MAX_POINTS
from ml.timing.model import Point
from ml.timing.wording import tidy
from webapp.actions.times import TimeKey
from webapp.base.zones import zone_choices
from webapp.pages.based_on import BasedOnForm
from webapp.pages.races.fields import (
    ClockCutoffField,
    ElapsedCutoffField,
    ElapsedField,
    WallTimeField,
)
from webapp.races.models import BIB_LENGTH, MOST_KM, NAME_LENGTH, Race, Runner, Side
from webapp.races.wall_time import on_the_wall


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


class NewRaceForm(RaceForm):
    points = forms.CharField(
        label=gettext_lazy("Recording points"),
        required=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "Pine Ridge, 84\nFinish, 100.5"}),
        help_text=gettext_lazy(
            "One a line in course order, ending with the finish. Add its km after a comma if you "
            "know it. Leave this empty to take them from your timing file."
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
            # Or else the rest would become part of the name, which no timing file would match.
            if re.search(r"[,;\t]\s*\d[\d.:h]*\s*(km|mi|miles)?\s*([,;\t]|$)", name):
                sentence = gettext(
                    "Write “{line}” as a name and its km alone. Cut-offs go under Course, once the"
                    " race is made."
                )
                raise forms.ValidationError(sentence.format(line=line))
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


class WaveForm(BasedOnForm):
    id = forms.IntegerField(widget=forms.HiddenInput)
    start = WallTimeField(required=False)


WavesForm = forms.formset_factory(WaveForm, extra=0)


class PointForm(BasedOnForm):
    """Its fields are those of `webapp.actions.course.shown_point`, but `position` is `order`."""

    id = forms.IntegerField(widget=forms.HiddenInput, required=False)
    position = forms.IntegerField(label=gettext_lazy("Position"), min_value=0, required=False)
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH)
    km = forms.FloatField(label="km", min_value=0, max_value=MOST_KM, required=False)
    cutoff_seconds = ElapsedCutoffField(label=gettext_lazy("Cut-off, as race time"), required=False)
    cutoff_time = ClockCutoffField(label=gettext_lazy("Cut-off by the clock"), required=False)
    place_name = forms.CharField(
        label=gettext_lazy("Place"), max_length=NAME_LENGTH, required=False
    )
    course_goes_on = forms.BooleanField(label="", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label or False


CourseForm = forms.formset_factory(PointForm, extra=2, can_delete=True, max_num=MAX_POINTS)


class RunnerForm(BasedOnForm):
    bib = forms.CharField(label=gettext_lazy("Bib"), max_length=BIB_LENGTH, required=False)
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH, required=False)


class RunnerDetailsForm(RunnerForm):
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
