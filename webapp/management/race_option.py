from django.core.management.base import CommandParser

from ml.errors import InputError
from webapp.races.models import Race


def add_race_option(parser: CommandParser) -> None:
    parser.add_argument("--race", help="its number or name; not needed if there is only one")


def chosen_race(wanted: str | None) -> Race:
    races = list(Race.objects.order_by("pk"))
    if not races:
        raise InputError("There is no race yet; start the site with ./run and make one.")
    found = [race for race in races if wanted in (None, str(race.pk), race.name)]
    if len(found) != 1:
        choices = ", ".join(f"{race.pk} ({race.name})" for race in races[-10:])
        raise InputError(f"Say which race with --race: {choices}.")
    return found[0]
