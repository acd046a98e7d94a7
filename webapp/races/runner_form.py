from django import forms
from django.utils.translation import gettext, gettext_lazy

from ml.timing.wording import tidy
from webapp.races.models import Runner


class RunnerForm(forms.ModelForm):
    class Meta:
        model = Runner
        fields = ["bib", "name"]
        labels = {"bib": gettext_lazy("Bib"), "name": gettext_lazy("Name")}

    def clean_bib(self) -> str:
        bib = tidy(self.cleaned_data["bib"])
        others = self.instance.race.runners.exclude(pk=self.instance.pk)
        if bib and (holder := others.filter(bib=bib).first()):
            raise forms.ValidationError(
                gettext("That bib is taken: {holder}.").format(holder=holder)
            )
        if not bib and not self.data.get("name", "").strip():
            raise forms.ValidationError(gettext("Give a bib or a name."))
        return bib

    def clean_name(self) -> str:
        return tidy(self.cleaned_data["name"])
