"""A course as people type it: a line for each point of a new race, and the Course page's rows."""

import re
from collections import Counter
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from ml.timing.limits import MAX_POINTS
from ml.timing.model import Point
from ml.timing.wording import tidy
from webapp.base.units import Units, distance_unit, km_per_unit
from webapp.pages.based_on import BasedOnForm
from webapp.pages.races.fields import ClockCutoffField, ElapsedCutoffField
from webapp.pages.races.forms import RaceForm
from webapp.races.models import MOST_KM, NAME_LENGTH

_UNIT = r"km|mi|miles?|millas?"
_WITH_DISTANCE = re.compile(
    rf"(?P<name>.+?)\s*[,;\t]\s*(?P<before>{_UNIT})?\s*(?P<number>\d{{1,5}}(?:[.,]\d+)?)"
    rf"\s*(?P<after>{_UNIT})?",
    re.IGNORECASE,
)
_WITH_MORE = re.compile(rf"[,;\t]\s*\d[\d.:h]*\s*({_UNIT})?\s*([,;\t]|$)", re.IGNORECASE)


class NewRaceForm(RaceForm):
    points = forms.CharField(
        label=gettext_lazy("Recording points"),
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=gettext_lazy(
            "One a line in course order, ending with the finish. Add its distance after a comma if "
            "you know it, in km or mi. Leave this empty to take them from your timing file."
        ),
    )

    def __init__(self, *args: Any, units: str = Units.METRIC, **kwargs: Any) -> None:
        """`units` is for a distance that names none. Cleaning makes it those that were typed."""
        super().__init__(*args, **kwargs)
        self.units, unit = units, distance_unit(units)
        example = f"Pine Ridge, 84 {unit}\nFinish, 100.5 {unit}"
        self.fields["points"].widget.attrs["placeholder"] = example

    def clean_points(self) -> list[Point]:
        lines = [line.strip() for line in self.cleaned_data["points"].splitlines() if line.strip()]
        if len(lines) > MAX_POINTS:
            raise forms.ValidationError(
                gettext("A race has at most {max_points} points.").format(max_points=MAX_POINTS)
            )
        matches = [_WITH_DISTANCE.fullmatch(line) for line in lines]
        named = {_units_of(match) for match in matches if match} - {None}
        self.units = (named.pop() if len(named) == 1 else None) or self.units
        points, visits, taken = [], Counter[str](), set()
        for line, match in zip(lines, matches, strict=True):
            name, km = line, None
            if match:
                name, number = match["name"], float(match["number"].replace(",", "."))
                km = number * km_per_unit(_units_of(match) or self.units)
            # Or else the rest would become part of the name, which no timing file would match.
            if _WITH_MORE.search(name):
                sentence = gettext(
                    "Write “{line}” as a name and its distance alone. Cut-offs go under Course,"
                    " once the race is made."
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


def _units_of(match: re.Match[str]) -> str | None:
    if not (unit := match["before"] or match["after"]):
        return None
    return Units.METRIC if unit.lower() == "km" else Units.IMPERIAL


class DistanceField(forms.FloatField):
    """Typed in the page's units, and cleaned to km."""

    def __init__(self, units: str) -> None:
        super().__init__(label=distance_unit(units), min_value=0, max_value=MOST_KM, required=False)
        self.km_per_unit = km_per_unit(units)

    def prepare_value(self, value: Any) -> Any:
        return round(value / self.km_per_unit, 4) if isinstance(value, float) else value

    def to_python(self, value: Any) -> Any:
        typed = super().to_python(value)
        return None if typed is None else typed * self.km_per_unit

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(self.prepare_value(initial)), data)


class PointForm(BasedOnForm):
    """Its fields are those of `webapp.actions.course.shown_point`, but `position` is `order`."""

    id = forms.IntegerField(widget=forms.HiddenInput, required=False)
    position = forms.IntegerField(label=gettext_lazy("Position"), min_value=0, required=False)
    name = forms.CharField(label=gettext_lazy("Name"), max_length=NAME_LENGTH)
    cutoff_seconds = ElapsedCutoffField(label=gettext_lazy("Cut-off, as race time"), required=False)
    cutoff_time = ClockCutoffField(label=gettext_lazy("Cut-off by the clock"), required=False)
    place_name = forms.CharField(
        label=gettext_lazy("Place"), max_length=NAME_LENGTH, required=False
    )
    course_goes_on = forms.BooleanField(label="", required=False)

    def __init__(self, *args: Any, units: str = Units.METRIC, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["km"] = DistanceField(units)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label or False


CourseForm = forms.formset_factory(PointForm, extra=2, can_delete=True, max_num=MAX_POINTS)
