"""The short ways through a template give what Django's own do."""

from typing import NamedTuple

import pytest
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.template import Context, Engine
from django.utils import translation
from django.utils.safestring import mark_safe


class Pair(NamedTuple):
    first: object
    index: int = 7


class Thing:
    name = "<b>'Ana'</b>"

    @property
    def gone(self):
        raise ObjectDoesNotExist

    def pair(self):
        return Pair("&")

    def delete(self):
        raise AssertionError

    delete.alters_data = True


VALUES = {
    "thing": Thing(),
    "row": {"pair": Pair(Thing()), "none": None, "0": "key", "list": ["<"], "safe": mark_safe("<")},
    "numbers": [0, -3, 12345678, 0.0, 1.5, -2e-7, 3e22, float("nan"), True, None],
}
LOOKUPS = """
    thing.name thing.gone thing.gone.name thing.pair.first thing.pair.0 thing.delete thing.other
    row.pair.first.name row.pair.index row.pair.1 row.none row.none.name row.0 row.1 row.list.0
    row.list.4 row.keys row.other.name row.safe other other.name thing.name.upper autoescape
    row.none|default:thing.name other|default:"<" thing.name|truncatechars:6 row.safe|lower
    row.list|join:"&" row.list|length _("Board")
"""
SOURCE = "".join(
    f"{{{{ {each} }}}} {{% if {each} %}}y{{% elif {each} is None %}}none{{% endif %}}"
    f"{{% include 'part.html' with point={each} %}}\n"
    for each in LOOKUPS.split()
) + (
    "{% for each in numbers %}{{ each }} {% endfor %}{{ kept }}"
    "{% url 'preview' 3 numbers.2 'still' %} {% url 'race' other as lost %}[{{ lost }}]"
    "{% url 'race' 4 as address %}{{ address }} {% translate thing.name %}"
    "{% translate 'Drop' context 'a runner leaves the race' %}"
)
PART = (
    "{% translate 'Board' %} {% blocktranslate %}Clip at {{ point }}{% endblocktranslate %}"
    "{% blocktranslate asvar kept with n=point %}{{ n }}% {{ other }}{% endblocktranslate %}"
    "{{ kept }}"
)


@pytest.mark.parametrize("autoescape", [True, False])
def test_a_template_reads_as_with_djangos_own_loader(autoescape):
    files = [("django.template.loaders.locmem.Loader", {"page.html": SOURCE, "part.html": PART})]
    builtins = settings.TEMPLATES[0]["OPTIONS"]["builtins"]
    ours, theirs = (
        Engine(loaders=loaders, builtins=builtins).get_template("page.html")
        for loaders in ([("webapp.base.templates.Loader", files)], files)
    )
    assert type(ours) is not type(theirs)
    for language, _ in 2 * settings.LANGUAGES:
        with translation.override(language):
            first, second = (each.render(Context(VALUES, autoescape)) for each in (ours, theirs))
        assert first.splitlines() == second.splitlines()
