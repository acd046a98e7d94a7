from typing import Any

from django import forms
from django.utils.translation import gettext_lazy

from ml.regression.fitting import REGRESSORS
from ml.regression.protocols import PROTOCOLS
from webapp.analysis.models import Analysis
from webapp.pages.based_on import BasedOnForm
from webapp.races.models import Race


class TrainingForm(BasedOnForm):
    regressor = forms.ChoiceField(
        label=gettext_lazy("Regressor"),
        choices=[(key, gettext_lazy(name)) for key, (_, name) in REGRESSORS.items()],
    )
    timing = forms.ChoiceField(
        label=gettext_lazy("Chosen and judged"), choices=Analysis.Timing.choices
    )


class StudyForm(forms.Form):
    preset = forms.ChoiceField(
        label=gettext_lazy("Size"),
        choices=[
            ("quick", gettext_lazy("Quick: the still background, 2 repeats")),
            ("full", gettext_lazy("The paper's: both contexts, 20 repeats")),
        ],
    )
    other_race = forms.ModelChoiceField(
        Race.objects.none(),
        label=gettext_lazy("Also test on"),
        required=False,
        empty_label=gettext_lazy("No other race"),
    )
    seed = forms.IntegerField(label=gettext_lazy("Seed"), min_value=0, max_value=2**31, initial=0)
    protocols = forms.MultipleChoiceField(
        choices=[
            (key, gettext_lazy(name)) for key, name in PROTOCOLS.items() if key != "other_race"
        ],
        initial=["by_runner"],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": gettext_lazy("Choose at least one protocol.")},
    )
    backbones = forms.BooleanField(
        label=gettext_lazy(
            "Table II: embed every clip again with each other backbone that can be had"
        ),
        required=False,
    )

    # The unfinished study that the page showed, which this one would replace.
    unfinished = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, race: Race, *args: Any) -> None:
        super().__init__(*args)
        field = self.fields["other_race"]
        assert isinstance(field, forms.ModelChoiceField)
        others = Race.objects.filter(event__team=race.event.team_id, analysis__isnull=False)
        field.queryset = others.exclude(pk=race.pk).order_by("name")
