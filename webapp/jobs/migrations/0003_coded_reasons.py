from typing import Any

from django.db import migrations

from webapp.base.codes import WordsField
from webapp.base.language.recoding import recode_column, recoder

# The English that was stored until now.
recode_reason = recoder(
    {
        "Something went wrong in Splitsight; retry, or see job {pk} in its log.": "jobs.unexpected_error",
        "The worker died or hung {count} times on this; check the file and the free memory, then retry.": "jobs.worker_died",
        "The worker's machine stopped {count} times on this; check its power and memory, then retry.": "jobs.machine_stopped",
    },
    [
        "This clip's video has been deleted.",
        "This clip has no runner to embed; choose one on its page.",
        "No clip of {race} could be embedded with {backbone}.",
        "{path} is not a file of plain weights; download it again.",
        "{path} is not a YOLOX model; download it again.",
        "This race was embedded by another version of Splitsight; switch its weights in its settings to embed every clip again.",
        "The video is only {seconds:.2f} s long; a clip needs at least one second.",
        "The video is over {minutes} minutes long; cut it to one runner's pass.",
        "The weights of {backbone} are missing; {sentence}.",
        "The picture is over {ratio} times as long as it is wide; crop it.",
        "The video has over {fps} frames a second; export it at 60.",
        "The video has less than one frame in {seconds} seconds; it is a time-lapse, or damaged and must be copied from the camera again.",
        "The video is over {hours} hours long; split it into shorter files.",
        "The video is cut short or damaged; copy it from the camera again.",
        "There is no such file; check its name and folder.",
        "The file may not be read; change its permissions.",
        "The video is larger than 8K; export it at a lower resolution.",
        "The file holds no picture; use the camera's video file.",
        "The video's codec cannot be read; export it again as H.264.",
        "The file is empty; copy it from the camera again.",
        "The file is not a video; use the camera's own file, such as an MP4 or MOV.",
        "The copy of {name} that this race started with is gone; put it back in the SPLITSIGHT_MODELS folder, or switch the race's weights in its settings.",
        "The download of {name} has the wrong hash; {sentence}.",
        "{name} could not be downloaded; {sentence}.",
        "The line is too short; drag it right across the path.",
        "Lines and areas are four numbers from 0 to 1; draw them again.",
        "The video has changed since it was scanned; upload it again.",
        "Nobody is in this video; check that it is the right file.",
        "Nobody stays in view for a whole second; film the runner for longer.",
        "Nobody was found at the target's box; check its frame and pixels.",
        "Every clip is from one point, so no point can be left out.",
        "Too few clips are left to train and test on with the protocol {protocol}; add clips from other runners, points and times.",
        "The two races have different recipes; embed both with the same one.",
        "Too few clips of the other race are labelled; at least 4 are needed.",
        "No race time is over half an hour; check that crt_seconds is in seconds, with no separator for thousands.",
        "The two races share {shared} of their clips, so the model would be tested on what it learnt from; keep each clip in one race.",
        "The video is missing from the file storage; upload it again, and retry.",
        "Waiting for room on the disk",
        "Waiting for the database",
        "Waiting for the file storage",
    ],
    sentence=recoder(
        messages=[
            "save {url} as {name} in a folder and set SPLITSIGHT_MODELS to that folder",
            "save {name} or {later} from {url} in the folder that SPLITSIGHT_MODELS names",
            "save {name} from {url} in the folder that SPLITSIGHT_MODELS names",
            "embed the clips with it, which downloads {name}",
        ]
    ),
)


def clear_stages(apps: Any, schema_editor: Any) -> None:
    """Only a running job's stage is shown, and it reports a new one when it starts again."""
    apps.get_model("jobs.Job").objects.using(schema_editor.connection.alias).update(stage="")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_workers_and_turns")]

    operations = [
        migrations.AlterField("job", "stage", WordsField(blank=True)),
        migrations.AlterField("job", "reason", WordsField(blank=True)),
        migrations.RunPython(clear_stages),
        recode_column("jobs.Job", "reason", recode_reason),
    ]
