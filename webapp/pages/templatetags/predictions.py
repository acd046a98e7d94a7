from django.template import Library

from webapp.actions.models import borrowers
from webapp.analysis.results import uses_simulated_model
from webapp.races.models import Race

register = Library()
register.filter(uses_simulated_model)


@register.filter
def borrower_names(race: Race) -> list[str]:
    return list(borrowers(race).values_list("name", flat=True))
