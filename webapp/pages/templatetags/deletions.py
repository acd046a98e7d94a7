from django.template import Library

from webapp.status.health import are_deletions_held

register = Library()
register.simple_tag(are_deletions_held)
