import numpy as np

from webapp.actions.core import event_action
from webapp.board.flags import Flags


def timing_changed(race):
    """After a test has written rows itself."""
    with event_action(race.event_id) as touched:
        touched.entries(race.pk)


def flagged(standing, *kinds):
    """The bibs of those who have one of these reasons, from the times alone."""
    flags = Flags(standing, [], [], 0)
    has_one = np.any([flags.by_kind[kind].has for kind in kinds], axis=0)
    return [standing.snapshot.runners[row].bib for row in np.flatnonzero(has_one)]


def listed(page, kind=None):
    """The bibs on a page's list of whom to look at."""
    return [
        entry["runner"].bib
        for entry in page.context["entries"]
        if kind in (None, *(reason["kind"] for reason in entry["reasons"]))
    ]
