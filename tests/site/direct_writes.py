"""What a test calls after it has written rows itself, for speed, where an action would have."""

from webapp.actions.core import event_action


def timing_changed(race):
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)


def labels_changed(race):
    with event_action(race.event_id) as touched:
        touched.labels(race.pk)
