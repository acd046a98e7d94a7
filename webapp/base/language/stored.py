"""The template filter for a code or a sentence that no `WordsField` has put into words yet."""

from django.template import Library

from webapp.base.codes import in_words

register = Library()
register.filter(in_words)
