"""The stored messages about races, runners and their times."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

RACE = Code("races.race", gettext_lazy("Race {name}"))
OF_BIB = Code("races.of_bib", gettext_lazy("Bib {bib}, {sentence}"))
OF_NO_BIB = Code("races.of_no_bib", gettext_lazy("No bib, {sentence}"))
POINT_IN = Code("races.point_in", gettext_lazy("{point} in"))
POINT_OUT = Code("races.point_out", gettext_lazy("{point} out"))
MANY_TIMES = Code("races.many_times", gettext_lazy("Many times at once"))
COUNT_CHANGED = Code("races.count_changed", gettext_lazy("{count} changed"))
RUNNER_AND_SPLITS = Code("races.runner_and_splits", gettext_lazy("runner and splits"))
IMPORT = Code("races.import", gettext_lazy("Import of {file_name}"))
BACKWARDS = Code("races.backwards", gettext_lazy("Goes backwards"))
TOO_FAST = Code("races.too_fast", gettext_lazy("Too fast"))
TOO_SLOW = Code("races.too_slow", gettext_lazy("Too slow"))
ARCHIVE = Code("races.archive", gettext_lazy("Archive"))
DOWNLOADED = Code("races.downloaded", gettext_lazy("Downloaded"))
FROM_ARCHIVE = Code("races.from_archive", gettext_lazy("Imported from an archive"))
