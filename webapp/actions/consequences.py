"""What must follow a change, across the apps. Call these inside the change's own transaction."""

from webapp.actions.core import event_action
from webapp.analysis.versions import follow_labels
from webapp.races.models import Race

# Corrections come in bursts, and each would start the training over.
_SETTLE_SECONDS = 2


def labels_changed(race: Race) -> None:
    """The model is trained again if its clips or their labels differ. No video work is repeated."""
    follow_labels(race.pk, _SETTLE_SECONDS)


def timing_changed(race: Race) -> None:
    """After any change to the course, the runners or a start, with or without their splits."""
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)


def times_changed(race: Race) -> None:
    """After a change to sightings or splits alone, which leaves every name meaning what it did."""
    with event_action(race.event_id) as touched:
        touched.times(race.pk)
