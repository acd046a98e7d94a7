from django.db import migrations

from webapp.base.language.recoding import recode_column, recoder

# The English that was stored until now.
recode_problem = recoder(
    {
        "The receiver is gone, so the webhook is switched off.": "webhooks.gone",
        "Redirects are not followed.": "webhooks.redirected",
        "It was refused.": "webhooks.refused",
    },
    [
        "No connection, no valid certificate, or no answer in {seconds} s.",
        "That address is private, and this server's operator has not allowed it.",
        "Give an http or https address, without a user name or password.",
        "That host name could not be found.",
    ],
)


class Migration(migrations.Migration):
    dependencies = [("webhooks", "0003_makers_and_codes")]

    operations = [recode_column("webhooks.Attempt", "problem", recode_problem)]
