"""The fields in which times are typed."""

from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext

from ml.timing.time_cells import EPOCH, Form, format_duration, parse_time
from webapp.actions.course import TimeOfDay

DAY = 86400


class ElapsedField(forms.Field):
    """A time since the start, typed as 13:07:45, 13:07 or 13h07, and cleaned to seconds."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"placeholder": "h:mm:ss", "size": 10, "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        return format_duration(value) if isinstance(value, int | float) else value

    def to_python(self, value: Any) -> float | None:
        if not (text := (value or "").strip()):
            return None
        parsed = parse_time(text)
        if parsed is None or parsed.form not in (Form.DURATION, Form.SHORT):
            raise forms.ValidationError(
                gettext("Write the time since the start, such as 13:07:45.")
            )
        return parsed.seconds

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "") != (data or "").strip()


class ElapsedCutoffField(ElapsedField):
    def clean(self, value: Any) -> float | None:
        parsed = parse_time(text := (value or "").strip())
        if parsed and parsed.form is Form.SHORT and parsed.seconds < DAY:
            sentence = gettext(
                "Is that {text} by the clock? Then type it under “By the clock”. For that long"
                " after the start, write {elapsed}."
            )
            raise forms.ValidationError(
                sentence.format(text=text, elapsed=format_duration(parsed.seconds))
            )
        return super().clean(value)


class ClockCutoffField(forms.Field):
    """17:45 or Sat 17:45, cleaned to a `TimeOfDay`, or a date and time with no zone."""

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {"placeholder": "hh:mm", "size": 16, "autocomplete": "off"}

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, TimeOfDay):
            return f"{value.time:%H:%M}"
        if isinstance(value, datetime):
            return value.isoformat(" ", "seconds" if value.second else "minutes")
        return value

    def to_python(self, value: Any) -> datetime | TimeOfDay | None:
        if not (text := (value or "").strip()):
            return None
        parsed = parse_time(text)
        if parsed and parsed.utc_offset_seconds is None:
            if parsed.form is Form.DATED and text[:4].isdigit():
                return datetime.combine(EPOCH, time()) + timedelta(seconds=parsed.seconds)
            if parsed.form in (Form.DURATION, Form.SHORT, Form.CLOCK) and parsed.seconds <= DAY:
                minutes, seconds = divmod(int(parsed.seconds) % DAY, 60)
                return TimeOfDay(time(*divmod(minutes, 60), seconds), parsed.weekdays)
        raise forms.ValidationError(
            gettext("Write a time of day, such as 17:45, Sat 17:45 or 2024-06-29 17:45.")
        )

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or "") != (data or "").strip()


class WallTimeField(forms.DateTimeField):
    """What the event's clocks show, with no zone."""

    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")

    def to_python(self, value: Any) -> datetime | None:
        try:
            given = datetime.fromisoformat(value.strip()) if value else None
        except ValueError as error:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid") from error
        if given and not 1900 <= given.year <= 2200:
            raise forms.ValidationError(self.error_messages["invalid"], "invalid")
        return given
