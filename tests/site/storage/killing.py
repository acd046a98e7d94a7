"""`python -m tests.site.storage.killing N` kills a last PATCH at every Nth line, in turn."""

import itertools
import os
import signal
import sys

import django

WATCHED = (
    "actions/uploads.py",
    "footage/uploads.py",
    "footage/intake.py",
    "storage/files.py",
    "storage/folder.py",
)


def die_at_line(number):
    seen = set()

    def on_line(frame, event, _):
        seen.add((frame.f_code.co_filename, frame.f_lineno))
        if len(seen) > number:
            os.kill(os.getpid(), signal.SIGKILL)
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename.endswith(WATCHED) else None)


def main():
    from django.conf import settings
    from django.db import connection

    from tests.site.conftest import signed_in
    from tests.site.support import TUS, begin_upload, send_part
    from webapp.accounts.models import Role, Team
    from webapp.actions.uploads import store_uploads
    from webapp.footage import upkeep
    from webapp.footage.intake import delete_clips
    from webapp.footage.models import Recording

    settings.ALLOWED_HOSTS = ["testserver"]
    team = Team.objects.create(name="Team")
    race = team.events.create(name="Ultra").races.create(name="Ultra")
    client = signed_in("editor@example.org", team, Role.EDITOR)
    for number in itertools.count(step=int(sys.argv[1])):
        content = f"footage {number}".encode()
        location = begin_upload(client, race, "7.mp4", len(content))["Location"]
        connection.close()
        if not (child := os.fork()):
            die_at_line(number)
            os._exit(send_part(client, location, content).status_code)
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        store_uploads()
        if not Recording.objects.exists():
            # Nothing of it had been written, let alone acknowledged.
            assert client.head(location, headers=TUS)["Upload-Offset"] == "0"
            send_part(client, location, content)
        upkeep.clear_up()
        files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
        assert [path.read_bytes() for path in files] == [content], number
        assert race.clips.get().recording.file.read() == content
        assert (race.jobs.filter(kind="embed").count(), Recording.objects.count()) == (1, 1)
        assert not list(settings.UPLOADS_DIR.iterdir()), number
        delete_clips(race.clips.all())
        if ending != -signal.SIGKILL:
            return print(number, ending)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    main()
