"""The stored messages about links, publishing and how long footage is kept."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

LEADERBOARD = Code("sharing.leaderboard", gettext_lazy("Leaderboard"))
PRIVATE = Code("sharing.private", gettext_lazy("Private"))
PUBLIC_WITH_NAMES = Code("sharing.public_with_names", gettext_lazy("Public, with names"))
PUBLIC_WITH_BIBS = Code("sharing.public_with_bibs", gettext_lazy("Public, bibs only"))
# By the field of `Publication` that turns each on.
PUBLIC_EXTRAS = {
    "shows_details": Code(
        "sharing.public_details", gettext_lazy("Sex, category, club and country in public")
    ),
    "allows_following": Code("sharing.following", gettext_lazy("Following runners in public")),
    "joins_event": Code("sharing.event_page", gettext_lazy("One public page for the event")),
}
ON = Code("sharing.on", gettext_lazy("Turned on"))
OFF = Code("sharing.off", gettext_lazy("Turned off"))
VOLUNTEER_LINK = Code("sharing.volunteer_link", gettext_lazy("Volunteer link for {place}"))
OWN_LINK = Code("sharing.own_link", gettext_lazy("own link"))
RUNNERS_LINKS = Code("sharing.runners_links", gettext_lazy("Runners' own links"))
COUNT_MADE = Code("sharing.count_made", gettext_lazy("{count} made"))
COUNT_OPEN = Code("sharing.count_open", gettext_lazy("{count} open"))
KEPT_UNTIL = Code("sharing.kept_until", gettext_lazy("Footage is kept until"))
FOOTAGE = Code("sharing.footage", gettext_lazy("Footage"))
KEPT = Code("sharing.kept", gettext_lazy("Kept"))
VOLUNTEERS_LINKS_OF = Code(
    "sharing.volunteers_links_of", gettext_lazy("Volunteers' links of {race}")
)
RUNNERS_LINKS_OF = Code("sharing.runners_links_of", gettext_lazy("Runners' links of {race}"))
