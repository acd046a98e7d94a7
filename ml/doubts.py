"""Why a person has to decide who a clip or a passage shows."""

from enum import StrEnum

from ml.language import gettext_noop


class Doubt(StrEnum):
    NOBODY_MOVES = gettext_noop("Everyone in this video stays in one place")
    WHICH_PERSON = gettext_noop("More than one person could be the runner")
    NOT_LISTED = gettext_noop("The bib is not on the start list")
    NO_EVIDENCE = gettext_noop("No bib was read, and no split fits")
    TWO_BIBS = gettext_noop("Two runners' bibs were read, so the box may change runner")
    CLOSE_CALL = gettext_noop("More than one runner fits")
    WEAK = gettext_noop("The bib and the time do not settle it")
    CYCLIST = gettext_noop("This looks like a cyclist")
    WHICH_LAP = gettext_noop("The lap is unclear")
    REPEAT = gettext_noop("Another passage here counts for this bib")
    AT_START = gettext_noop("It is too soon after the start to count here")

    @property
    def code(self) -> str:
        """What is stored, so that the sentence can be reworded."""
        return self.name.lower()
