"""Turns the English of the audit trail into codes, and reads from it who made what."""

from collections import defaultdict
from typing import Any

from django.db import migrations

from webapp.base.codes import unparsed
from webapp.base.language.recoding import listed, recoder

ROLES = {"Viewer": "accounts.viewer", "Editor": "accounts.editor", "Owner": "accounts.owner"}
INVITATIONS = {
    "Invitation": "accounts.invitation",
    "Invitation for {note}": "accounts.invitation_for",
}
HOLDERS = {"API key {name}": "keys.key", "Volunteer link for {place}": "sharing.volunteer_link"}
MATCHES = {
    "Bib {bib} at {point}": "footage.bib_at_point",
    "Bib {bib}": "footage.bib",
    "No bib at {point}": "footage.no_bib_at_point",
    "No bib": "footage.no_bib",
}
RUNNERS = {"Bib {bib}, {sentence}": "races.of_bib", "No bib, {sentence}": "races.of_no_bib"}
WHOLE_RUNNER = {"runner and splits": "races.runner_and_splits"}
SIDES = {"{point} in": "races.point_in", "{point} out": "races.point_out"}
IMPORTED = [
    *(
        (f"{{count:,}} new {noun}", f"{{count:,}} new {noun}s")
        for noun in ("race", "point", "wave", "runner", "time")
    ),
    ("{count:,} time changed", "{count:,} times changed"),
    ("{count:,} time removed", "{count:,} times removed"),
    ("{count:,} time kept beside another source's", "{count:,} times kept beside another source's"),
    ("{count:,} time set aside for a correction", "{count:,} times set aside for a correction"),
    ("{count:,} detail changed", "{count:,} details changed"),
]

recode_who = recoder(HOLDERS)
recode_summary = listed(recoder(messages=IMPORTED))
# For each kind of entry, how to read its subject, and its old and new values.
BY_KIND = {
    "split": (
        recoder(
            RUNNERS
            | {"Many times at once": "races.many_times", "Import of {file_name}": "races.import"},
            sentence=recoder(WHOLE_RUNNER | SIDES),
        ),
        recoder(
            {
                "{count} changed": "races.count_changed",
                "Goes backwards": "races.backwards",
                "Too fast": "races.too_fast",
                "Too slow": "races.too_slow",
                "Confirmed": "audit.confirmed",
                "Undone": "audit.undone",
            }
        ),
    ),
    "match": (
        recoder(
            {
                "Clip {id}": "footage.clip",
                "Passage {id}": "footage.passage",
                "Clip {id}, its person": "footage.person_of_clip",
                "Clips of a folder without a point": "footage.unplaced_folder",
            }
        ),
        recoder(MATCHES | {"Track {id}": "footage.track"}),
    ),
    "model": (
        recoder(
            {
                "Model in use": "analysis.model_in_use",
                "Training": "analysis.training",
                "Weights": "analysis.weights",
            }
        ),
        recoder(
            {
                "The latest": "analysis.latest",
                "Version {version} of {race}, pinned": "analysis.pinned",
            }
        ),
    ),
    "permission": (
        recoder(
            RUNNERS
            | HOLDERS
            | INVITATIONS
            | {
                "Webhook {id}": "webhooks.webhook",
                "Webhook to {host}": "webhooks.webhook_to",
                "Leaderboard": "sharing.leaderboard",
                "Runners' own links": "sharing.runners_links",
                "Volunteers' links of {race}": "sharing.volunteers_links_of",
                "Runners' links of {race}": "sharing.runners_links_of",
                "Archive": "races.archive",
                "Race {name}": "races.race",
            },
            sentence=recoder({"own link": "sharing.own_link"}),
        ),
        recoder(
            ROLES
            | INVITATIONS
            | {
                "Open": "audit.open",
                "Revoked": "audit.revoked",
                "Removed": "accounts.removed",
                "Kept, though {email} may have it": "accounts.credential_kept",
                "{role} of {race}": "keys.role_in_race",
                "{host} is told of {topics} in {race}": "webhooks.on_in_race",
                "{host} is told of {topics} in every race": "webhooks.on",
                "{host} is told of nothing in {race}": "webhooks.off_in_race",
                "{host} is told of nothing in every race": "webhooks.off",
                "Private": "sharing.private",
                "Public, with names": "sharing.public_with_names",
                "Public, bibs only": "sharing.public_with_bibs",
                "{count} made": "sharing.count_made",
                "{count} open": "sharing.count_open",
                "Downloaded": "races.downloaded",
                "Imported from an archive": "races.from_archive",
            },
            role=recoder(ROLES),
        ),
    ),
    "deletion": (
        recoder(
            RUNNERS
            | {
                "Race {name}": "races.race",
                "A runner": "footage.a_runner",
                "Footage": "sharing.footage",
                "Footage is kept until": "sharing.kept_until",
            },
            sentence=recoder(WHOLE_RUNNER),
        ),
        recoder({"Deleted": "audit.deleted", "Erased": "footage.erased", "Kept": "sharing.kept"}),
    ),
}
TEXTS = ("who", "subject", "old", "new")


def part(source: Any, name: str) -> Any:
    return source.get(name, "") if isinstance(source, dict) else ""


def recoded(kind: str, who: str, subject: Any, old: str, new: str) -> dict[str, Any]:
    recode_subject, recode_value = BY_KIND[kind]
    subject = recode_subject(subject)
    is_move = (
        kind == "split" and part(part(subject, "sentence"), "code") == "races.runner_and_splits"
    )
    if is_move or part(subject, "code") == "footage.unplaced_folder":
        # The values are the names of races or of a point, which may read like any template.
        recode_value = str
    elif part(subject, "code") == "races.import" and new != "Undone":
        recode_value = recode_summary
    is_undone = part(subject, "code") == "races.import" and new == "Undone"
    old, new = recode_summary(old) if is_undone else recode_value(old), recode_value(new)
    bibs = {"bib": part(subject, "bib") or part(new, "bib"), "former_bib": part(old, "bib")}
    return {"who": recode_who(who), "subject": subject, "old": old, "new": new, **bibs}


def recode_entries(apps: Any, schema_editor: Any) -> None:
    changes = apps.get_model("audit.Change").objects
    for pk, *entry in list(changes.values_list("pk", "kind", *map(unparsed, TEXTS))):
        changes.filter(pk=pk).update(**recoded(*entry))


def find_makers(apps: Any, schema_editor: Any) -> None:
    """The trail knew a key by name only, so of several entries the nearest in time is its own."""
    users = dict(apps.get_model("accounts.User").objects.values_list("email", "pk"))
    of_teams = apps.get_model("audit.Change").objects.filter(race=None, kind="permission")
    entries = defaultdict(list)
    for team, at, who, subject, old in of_teams.values_list(
        "team", "at", *map(unparsed, TEXTS[:3])
    ):
        entries[team, subject].append((at, who, old))
    key_makers = defaultdict(set)
    for key in apps.get_model("api.Key").objects.all():
        name = key.team_id, f"API key {key.name}"
        made = [(abs(at - key.created_at), who) for at, who, old in entries[name] if not old]
        key.made_by_id = users.get(min(made)[1]) if made else None
        key.save(update_fields=["made_by"])
        key_makers[name].add(key.made_by_id)
    for webhook in apps.get_model("webhooks.Webhook").objects.all():
        makers = set()
        for _, who, _ in entries[webhook.team_id, f"Webhook {webhook.pk}"]:
            makers |= {users.get(who), *key_makers[webhook.team_id, who]}
        webhook.set_up_by.set(makers - {None})


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_bibs_and_codes"),
        ("api", "0003_key_made_by"),
        ("webhooks", "0003_makers_and_codes"),
    ]

    operations = [migrations.RunPython(find_makers), migrations.RunPython(recode_entries)]
