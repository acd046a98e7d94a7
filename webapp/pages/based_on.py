"""Forms that say what their page showed, so that saving one undoes nobody else's work."""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import BadField, Gone, Stale, Versions


class BasedOnForm(forms.Form):
    """Each field carries its first value in a hidden input, and only what was changed is saved."""

    def __getitem__(self, name: str) -> forms.BoundField:
        # Here, since subclasses add and replace fields after this class has been set up.
        self.fields[name].show_hidden_initial = not self.fields[name].widget.is_hidden
        return super().__getitem__(name)

    def wanted(self) -> dict[str, Any]:
        """The fields that the user changed, cleaned. A script's post names them by sending them."""
        return {
            name: self.cleaned_data[name]
            for name in self.fields
            if self._is_wanted(self[name]) and name in self.cleaned_data
        }

    def _is_wanted(self, field: forms.BoundField) -> bool:
        if field.html_initial_name in self.data:
            return field.name in self.changed_data
        return field.html_name in self.data and not field.is_hidden

    def based_on(self) -> dict[str, Any]:
        """What the page showed in each field."""
        shown = {}
        for name, field in self.fields.items():
            hidden_name = self[name].html_initial_name
            if hidden_name in self.data:
                try:
                    shown[name] = field.to_python(self.data[hidden_name])
                except forms.ValidationError:
                    # A choice that has since been deleted, which left the field empty.
                    shown[name] = None
        return shown

    def saved_by(self, action: Callable[[dict[str, Any], dict[str, Any]], object]) -> bool:
        """Calls `action(wanted, based_on)`. If it refuses, the form keeps what was typed."""
        if not self.is_valid():
            return False
        try:
            action(self.wanted(), self.based_on())
        except Gone:
            raise
        except InputError as error:
            self.show_refusal(error)
        return not self.errors

    def show_refusal(self, error: InputError) -> None:
        is_of_a_field = isinstance(error, BadField) and error.field in self.fields
        self.add_error(error.field if is_of_a_field else None, str(error))  # type: ignore[attr-defined]
        if isinstance(error, Stale):
            self.show_conflicts(error.conflicts)

    def show_conflicts(self, conflicts: Mapping[str, Versions]) -> None:
        """Beside each field, both versions. Saving once more then replaces the other person's."""
        self.data = data = self.data.copy()  # type: ignore[attr-defined]
        for name, (theirs, yours) in conflicts.items():
            if name not in self.changed_data:
                # The action implied this change, so the field is made to show it.
                data[self[name].html_name] = self._as_typed(name, yours)
            hidden = self._as_typed(name, theirs)
            data[self[name].html_initial_name] = "" if hidden is None else str(hidden)
            sentence = gettext("It is now “{theirs}”. Save again to replace that with “{yours}”.")
            self.add_error(
                name,
                sentence.format(
                    theirs=self._in_words(name, theirs), yours=self._in_words(name, yours)
                ),
            )

    def _as_typed(self, name: str, value: Any) -> Any:
        return self.fields[name].prepare_value(value)

    def _in_words(self, name: str, value: Any) -> str:
        field = self.fields[name]
        if isinstance(field, forms.ModelChoiceField):
            return str(value or "")
        labels = dict(field.choices) if isinstance(field, forms.ChoiceField) else {}  # type: ignore[arg-type]
        shown = labels.get(value, self._as_typed(name, value))
        return "" if shown is None else str(shown)
