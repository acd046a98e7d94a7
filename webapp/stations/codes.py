"""The stored messages about stations. A drop's reason and a note's text never enter them."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

DROP = Code("stations.drop", gettext_lazy("drop, {time}"))
DROP_AT = Code("stations.drop_at", gettext_lazy("drop at {place}, {time}"))
REPORTED = Code("stations.reported", gettext_lazy("Reported"))
STATION = Code("stations.station", gettext_lazy("Station at {point}"))
CLOSED = Code("stations.closed", gettext_lazy("Station closed"))
REOPENED = Code("stations.reopened", gettext_lazy("Station reopened"))
NOTE = Code("stations.note", gettext_lazy("note"))
