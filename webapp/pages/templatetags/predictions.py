from django.template import Library

from webapp.analysis.results import uses_simulated_model

register = Library()
register.filter(uses_simulated_model)
