"""Django's templates, with a short way through what a page does thousands of times.

Each class takes only its common case and leaves the rest to the class of Django's that it extends,
so a page reads the same with Django's own loader.
"""

from functools import cache, cached_property
from html import escape
from typing import Any

from django.template import Context, TemplateDoesNotExist, base
from django.template.defaulttags import URLNode
from django.template.loader_tags import IncludeNode
from django.template.loaders import base as base_loader
from django.template.loaders import cached
from django.templatetags.i18n import BlockTranslateNode, TranslateNode
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext

from webapp.base.addresses import address_of

_MISSING = object()
_FILTER_FLAGS = ("expects_localtime", "needs_autoescape", "is_safe")
_plain_variable = cache(base.Variable)


def _looked_up(context: Any, first: str, steps: tuple[str, ...]) -> Any:
    """Django tries each step as a key, an attribute and an index, at an exception for each miss."""
    for scope in reversed(context.dicts):
        if first in scope:
            value = scope[first]
            break
    else:
        return _in_full(context, first, *steps) if hasattr(context, first) else _MISSING
    for index, step in enumerate(steps):
        if (kind := type(value)) is dict:
            if (found := value.get(step, _MISSING)) is _MISSING and _is_only_a_key(step):
                return _MISSING
        elif value is None:
            return _MISSING
        elif callable(value) or (hasattr(kind, "__getitem__") and not isinstance(value, tuple)):
            found = _MISSING
        else:
            try:
                found = getattr(value, step)
            except Exception:
                found = _MISSING
        if found is _MISSING:
            with context.push(found_so_far=value):
                return _in_full(context, "found_so_far", *steps[index:])
        value = found
    if not callable(value):
        return value
    with context.push(found_so_far=value):
        return _in_full(context, "found_so_far")


@cache
def _is_only_a_key(step: str) -> bool:
    return step.isidentifier() and not hasattr(dict, step)


def _in_full(context: Context, *steps: str) -> Any:
    try:
        return _plain_variable(".".join(steps)).resolve(context)
    except base.VariableDoesNotExist:
        return _MISSING


class _Expression(base.FilterExpression):
    """A variable and its filters."""

    _first: str | None
    _steps: tuple[str, ...]

    def __init__(self, token: str, parser: base.Parser) -> None:
        super().__init__(token, parser)
        variable: Any = self.var
        lookups = (
            isinstance(variable, base.Variable) and not variable.translate and variable.lookups
        )
        self._first, self._steps = (lookups[0], lookups[1:]) if lookups else (None, ())
        self._has_plain_filters = not any(
            any(getattr(each, name, False) for name in _FILTER_FLAGS) for each, _ in self.filters
        )

    def resolve(self, context: Any, ignore_failures: bool = False) -> Any:
        # The `translate` tag marks its variable as it renders.
        if not self._first or not self._has_plain_filters or self.var.translate:
            return super().resolve(context, ignore_failures)
        if (value := _looked_up(context, self._first, self._steps)) is _MISSING:
            value = None if ignore_failures else ""
        for each, arguments in self.filters:
            given = [own.resolve(context) if is_var else own for is_var, own in arguments]
            value = each(value, *given)
        return value


def _shown(value: Any, context: Context) -> str:
    if (kind := type(value)) is str and context.autoescape:
        return escape(value)
    # No language here groups digits or has a decimal comma.
    if kind is SafeString or kind is int or (kind is float and 1e-4 < abs(value) < 1e15):
        return str(value)
    return base.render_value_in_context(value, context)


class _Value(base.VariableNode):
    def render(self, context: Context) -> str:
        return _shown(self.filter_expression.resolve(context), context)


class _Sentence(BlockTranslateNode):
    """Without a plural or a context."""

    @cached_property
    def _message(self) -> tuple[str, list[str]]:
        return self.render_token_list(self.singular)

    def render(self, context: Context, nested: bool = False) -> str:
        message, names = self._message
        given = {name: each.resolve(context) for name, each in self.extra_context.items()}
        values = {n: _shown(given[n] if n in given else context.get(n, ""), context) for n in names}
        try:
            text = gettext(message) % values
        except (KeyError, ValueError):
            return super().render(context, nested)
        if self.asvar:
            context[self.asvar] = SafeString(text)
        return "" if self.asvar else text


class _Translated(TranslateNode):
    """Of a constant message alone."""

    @cached_property
    def _texts(self) -> dict[tuple[str | None, bool], str]:
        return {}

    def render(self, context: Context) -> str:
        if (key := (get_language(), context.autoescape)) not in self._texts:
            self._texts[key] = super().render(context)
        return self._texts[key]


class _Included(IncludeNode):
    """Of a constant name alone."""

    _template: base.Template | None = None

    def render(self, context: Any) -> SafeString:
        self._template = self._template or context.template.engine.get_template(self.template.var)
        with context.push({name: own.resolve(context) for name, own in self.extra_context.items()}):
            return self._template.render(context)


class _Address(URLNode):
    """Of ids and constant words alone."""

    def render(self, context: Context) -> str:
        values = [each.resolve(context) for each in self.args]
        if not all(type(each) is int or (type(each) is SafeString and each) for each in values):
            return super().render(context)
        address = address_of(self.view_name.resolve(context), *values)
        if self.asvar:
            context[self.asvar] = address
        return "" if self.asvar else escape(address)


def _quicker_kind(node: Any) -> type[base.Node]:
    kind, words = type(node), node.token.split_contents()
    is_constant = len(words) > 1 and words[1][0] == words[1][-1] in "'\"" and "|" not in words[1]
    if kind is TranslateNode and is_constant and words[2:3] in ([], ["context"]) and not node.asvar:
        return _Translated
    if kind is BlockTranslateNode and not node.plural and not node.message_context:
        return _Sentence
    if kind is IncludeNode and is_constant and not node.isolated_context:
        return _Included
    if kind is URLNode and not node.kwargs:
        return _Address
    return _Value if kind is base.VariableNode else kind


class _Parser(base.Parser):
    def compile_filter(self, token: str) -> base.FilterExpression:
        return _Expression(token, self)

    def extend_nodelist(self, nodelist: base.NodeList, node: Any, token: base.Token) -> None:
        super().extend_nodelist(nodelist, node, token)
        if not isinstance(node, base.TextNode):
            node.__class__ = _quicker_kind(node)
            # The wrapper serves only the debugging page.
            node.render_annotated = node.render


class _Template(base.Template):
    def compile_nodelist(self) -> base.NodeList:
        libraries = self.engine.template_libraries, self.engine.template_builtins
        return _Parser(base.Lexer(self.source).tokenize(), *libraries, self.origin).parse()


class _Compiling(base_loader.Loader):
    def get_template(self: Any, template_name: str, skip: Any = None) -> base.Template:
        for origin in self.get_template_sources(template_name):
            if origin not in (skip or ()):
                return _Template(self.get_contents(origin), origin, template_name, self.engine)
        raise TemplateDoesNotExist(template_name)


class Loader(cached.Loader, _Compiling):
    """Of one folder. Django's cached loader compiles through the class that comes after it."""
