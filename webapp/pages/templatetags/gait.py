from django.template import Library
from django.utils.translation import gettext

from ml.encoders import gait

register = Library()


@register.filter
def gait_in_words(measures: list[float]) -> str:
    if measures[gait.RHYTHM] < gait.LEAST_RHYTHM:
        sentence = gettext(
            "about {speed:.1f} body heights a second, with steps too unclear to count."
        )
    elif measures[gait.RUNNING]:
        sentence = gettext(
            "running at {cadence:.0f} steps a minute and about {speed:.1f} body heights a"
            " second, with a bounce of {bounce:.1%} of their height."
        )
    else:
        sentence = gettext(
            "walking at {cadence:.0f} steps a minute and about {speed:.1f} body heights a"
            " second, with a bounce of {bounce:.1%} of their height."
        )
    return sentence.format(
        speed=measures[gait.SPEED], cadence=measures[gait.CADENCE], bounce=measures[gait.BOUNCE]
    )
