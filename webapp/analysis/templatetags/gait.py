from django.template import Library

from ml import gait

register = Library()


@register.filter
def gait_in_words(measures: list[float]) -> str:
    speed = f"about {measures[gait.SPEED]:.1f} body heights a second"
    if measures[gait.RHYTHM] < gait.LEAST_RHYTHM:
        return f"{speed}, with steps too unclear to count."
    return (
        f"{'running' if measures[gait.RUNNING] else 'walking'} at {measures[gait.CADENCE]:.0f} "
        f"steps a minute and {speed}, with a bounce of {measures[gait.BOUNCE]:.1%} of their height."
    )
