from webapp.actions.core import event_action


def timing_changed(race):
    """After a test has written rows itself."""
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)
