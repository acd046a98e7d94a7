"""The stored messages about webhooks and their deliveries."""

from django.utils.translation import gettext_lazy

from webapp.base.codes import Code

WEBHOOK = Code("webhooks.webhook", gettext_lazy("Webhook {id}"))
WEBHOOK_TO = Code("webhooks.webhook_to", gettext_lazy("Webhook to {host}"))
ON_IN_RACE = Code("webhooks.on_in_race", gettext_lazy("{host} is told of {topics} in {race}"))
ON = Code("webhooks.on", gettext_lazy("{host} is told of {topics} in every race"))
OFF_IN_RACE = Code("webhooks.off_in_race", gettext_lazy("{host} is told of nothing in {race}"))
OFF = Code("webhooks.off", gettext_lazy("{host} is told of nothing in every race"))
NEW_ADDRESS = Code("webhooks.new_address", gettext_lazy("Another address at {host}"))
STEPS_TOLD = Code("webhooks.steps_told", gettext_lazy("Also for the small steps of a job"))
STEPS_UNTOLD = Code("webhooks.steps_untold", gettext_lazy("Not for the small steps of a job"))
SENT_AGAIN = Code("webhooks.sent_again", gettext_lazy("Delivery {id} is sent again"))

GONE = Code("webhooks.gone", gettext_lazy("The receiver is gone, so the webhook is switched off."))
REDIRECTED = Code("webhooks.redirected", gettext_lazy("Redirects are not followed."))
REFUSED = Code("webhooks.refused", gettext_lazy("It was refused."))
