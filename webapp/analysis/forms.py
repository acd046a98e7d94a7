from typing import Any

from django import forms

from ml.regression.fitting import REGRESSORS
from ml.regression.protocols import PROTOCOLS
from webapp.analysis.models import Analysis
from webapp.races.models import Race


class TrainingForm(forms.Form):
    regressor = forms.ChoiceField(choices=[(key, name) for key, (_, name) in REGRESSORS.items()])
    timing = forms.ChoiceField(label="Chosen and judged", choices=Analysis.Timing.choices)


class StudyForm(forms.Form):
    preset = forms.ChoiceField(
        label="Size",
        choices=[
            ("quick", "Quick: the still background, 2 repeats"),
            ("full", "The paper's: both contexts, 20 repeats"),
        ],
    )
    other_race = forms.ModelChoiceField(
        Race.objects.none(), label="Also test on", required=False, empty_label="No other race"
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31, initial=0)
    protocols = forms.MultipleChoiceField(
        choices=[(key, name) for key, name in PROTOCOLS.items() if key != "other_race"],
        initial=["by_runner"],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one protocol."},
    )
    backbones = forms.BooleanField(
        label="Table II: embed every clip again with each other backbone that can be had",
        required=False,
    )

    def __init__(self, race: Race, *args: Any) -> None:
        super().__init__(*args)
        field = self.fields["other_race"]
        assert isinstance(field, forms.ModelChoiceField)
        others = Race.objects.filter(event__team=race.event.team_id, analysis__isnull=False)
        field.queryset = others.exclude(pk=race.pk).order_by("name")
