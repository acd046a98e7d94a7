"""The stored messages about recordings, passages and clips."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

CLIP = Code("footage.clip", gettext_lazy("Clip {id}"))
PASSAGE = Code("footage.passage", gettext_lazy("Passage {id}"))
PERSON_OF_CLIP = Code("footage.person_of_clip", gettext_lazy("Clip {id}, its person"))
TRACK = Code("footage.track", gettext_lazy("Track {id}"))
BIB_AT_POINT = Code("footage.bib_at_point", gettext_lazy("Bib {bib} at {point}"))
BIB = Code("footage.bib", gettext_lazy("Bib {bib}"))
NO_BIB_AT_POINT = Code("footage.no_bib_at_point", gettext_lazy("No bib at {point}"))
NO_BIB = Code("footage.no_bib", gettext_lazy("No bib"))
UNPLACED_FOLDER = Code("footage.unplaced_folder", gettext_lazy("Clips of a folder without a point"))
A_RUNNER = Code("footage.a_runner", gettext_lazy("A runner"))
ERASED = Code("footage.erased", gettext_lazy("Erased"))
