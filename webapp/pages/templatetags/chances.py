from django.template import Library

from webapp.board.forecasts import as_percent

register = Library()
register.filter("chance", as_percent)
