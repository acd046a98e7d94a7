"""Writes to passages, cameras, recordings, clips and pins, and erasure."""

from datetime import timedelta
from functools import partial

from django.db.models import Q

from tests.site.statements import filmed
from tests.site.statements.choosing import NothingToDo, driving
from tests.site.statements.filmed import VIDEOS, person_of
from tests.site.statements.said import Fact, Verdict, Write, fact, last_verdict_id
from tests.site.statements.timing_writes import BIBS, again, edit, has
from webapp.actions import cameras, deletion, erasure, footage, models, verdicts
from webapp.analysis.models import Analysis, Model
from webapp.audit.models import Change
from webapp.footage.comparison import without_split
from webapp.footage.models import Clip, Deletion, Passage, Recording, Scan, Statement
from webapp.races.models import Camera, RecordingPoint, Runner, Sighting

# Right across the path, the same the wrong way round, and across one lane.
LINES = [[0.5, 1, 0.5, 0], [0.5, 0, 0.5, 1], [0.5, 0.5, 0.5, 0.2], []]


def _passage(choose, **conditions):
    passages = Passage.objects.filter(**conditions)
    return choose.one(passages.select_related("scan__recording__camera", "track__recording"))


def _camera(choose):
    return choose.one(Camera.objects.select_related("place"))


def _scan(choose):
    return choose.one(Scan.objects.select_related("recording__camera__place"))


def _upload(choose):
    return choose.one(Clip.objects.filter(passage=None).select_related("race", "recording"))


def _withdrawing(statement, said):
    return Write(
        f"withdraw {statement.kind} {statement.pk}",
        partial(verdicts.withdraw, statement),
        ends=lambda each: each.is_of(statement),
        noting=lambda: lambda _: said.forget_statements({statement.pk}),
    )


def _on_passage(choose, passage, kind, send, runner=None):
    """The statement that it makes is found as the one new row."""
    said, label, made = choose.said, person_of(passage.track).label, []

    def noting():
        known = list(Statement.objects.values_list("pk", flat=True))
        current = Fact(Passage, passage.pk, "clip").read()
        runner_id = runner.pk if runner else getattr(current, "runner_id", None)
        is_stale = last_verdict_id(passage) != based_on

        def noted(_):
            made[:] = Statement.objects.exclude(pk__in=known).select_related("recording")
            assert not (made and is_stale), "a stale write replaced someone's verdict"
            for each in made:
                said.facts[fact(each, "anchor")] = (each.seconds, each.box)
                said.verdicts[label].append(Verdict(each.pk, kind, runner_id))
            assert said.last_verdict(label).kind == kind, "a statement is lost: it was not stored"

        return noted

    based_on = last_verdict_id(passage)
    return Write(
        f"{label}: {send.func.__name__} {runner or ''}",
        partial(send, based_on=based_on),
        noting=noting,
        undo=lambda _: made and _withdrawing(made[0], said),
    )


@driving(verdicts.confirm)
def confirm_passage(choose):
    passage = _passage(choose, scan__recording__camera__isnull=False)
    place_id = passage.scan.recording.camera.place_id
    runner = choose.runner(race__points__place=place_id)
    point = choose.one(runner.race.points.filter(place=place_id))
    send = partial(verdicts.confirm, passage, runner.pk, point.pk, None)
    return _on_passage(choose, passage, "runner", send, runner)


@driving(verdicts.mark_not_a_runner)
def mark_not_a_runner(choose):
    passage = _passage(choose)
    send = partial(verdicts.mark_not_a_runner, passage, None)
    return _on_passage(choose, passage, "nobody", send)


@driving(verdicts.reopen)
def reopen_passage(choose):
    passage = _passage(choose, verdict__in=["confirmed", "nobody"])
    return _on_passage(choose, passage, "reopened", partial(verdicts.reopen, passage))


@driving(verdicts.set_clock_from)
def set_clock_from_runner(choose):
    passage = _passage(choose, clip__runner__isnull=False)
    return _on_passage(choose, passage, "runner", partial(verdicts.set_clock_from, passage))


@driving(verdicts.take_as_splits)
def take_video_splits(choose):
    race, camera, said, made = choose.race(), _camera(choose), choose.said, []
    if not without_split(race, camera).exists():
        raise NothingToDo

    def noting():
        known = list(Statement.objects.values_list("pk", flat=True))

        def noted(count):
            made[:] = Statement.objects.exclude(pk__in=known).select_related("recording")
            assert len(made) == count
            said.facts |= {fact(each, "anchor"): (each.seconds, each.box) for each in made}

        return noted

    return Write(
        f"{race}: take splits from {camera}",
        lambda: verdicts.take_as_splits(race, without_split(race, camera), None),
        noting=noting,
        undo=lambda count: count == 1 and _withdrawing(made[0], said),
    )


@driving(verdicts.withdraw)
def withdraw_statement(choose):
    statements = Statement.objects.exclude(recording__scan=None).select_related("recording")
    return _withdrawing(choose.one(statements), choose.said)


def _set_line(camera, wanted, based_on):
    line, seen = wanted["line"], based_on["line"]
    cameras.set_rules(camera, {"line": line}, {"rules": {"line": seen}})


@driving(cameras.set_rules)
def draw_line(choose):
    return edit(_set_line, _camera(choose), "line", choose.choice(LINES), read_as="rules")


def _setting(action, camera, name, value):
    own = fact(camera, name)
    old = own.read()
    return Write(
        f"camera {camera}: {name} = {value}",
        partial(action, camera, value),
        says={own: value},
        undo=lambda _: _setting(action, again(camera), name, old),
    )


@driving(cameras.set_side, cameras.rename_camera, cameras.set_clock)
def edit_camera(choose):
    camera, kind = _camera(choose), choose.choice(["side", "name", "clock", "clock"])
    if kind == "side":
        return _setting(cameras.set_side, camera, kind, choose.choice(["in", "out"]))
    if kind == "name":
        return _setting(cameras.rename_camera, camera, kind, choose.name())
    seconds = choose.choice([None, -filmed.FAST_SECONDS, 1000])
    write = _setting(cameras.set_clock, camera, "setup.typed_offset_seconds", seconds)
    if Statement.objects.filter(kind="clock", recording__camera=camera):
        write.undo = lambda _: None
    return write


def _timing(scan, instant):
    own = fact(scan.recording, "camera_time")
    old = own.read()
    return Write(
        f"{scan.recording.name} begins at {instant}",
        partial(cameras.set_first_frame, scan, instant, based_on={"camera_time": old}),
        says={own: instant},
        based_on=(own,),
        undo=lambda _: old and _timing(again(scan), old),
    )


@driving(cameras.set_first_frame)
def time_recording(choose):
    seconds = choose.choice([3600, 3800, 3900, 4100, 7200])
    return _timing(_scan(choose), filmed.GUN + timedelta(seconds=seconds))


def _placing(scan, place, name):
    recording, old = scan.recording, scan.recording.camera
    return Write(
        f"{recording.name} was filmed at {place} by {name}",
        partial(cameras.place_recording, scan, place, name),
        says={fact(recording, "place"): place},
        undo=lambda _: old and _placing(again(scan), old.place, old.name),
    )


@driving(cameras.place_recording, cameras.give_camera, cameras.add_camera)
def place_recording(choose):
    place = choose.point(choose.race()).place
    return _placing(_scan(choose), place, choose.choice(["Hut", "Gate"]))


@driving(footage.record_video)
def upload_video(choose):
    race, name = choose.race(), choose.choice(list(VIDEOS))

    def noted(recording):
        if recording.file:
            choose.said.facts[fact(recording, "original")] = True

    return Write(f"{race}: upload {name}", partial(filmed.upload, race, name), noting=lambda: noted)


@driving(footage.correct_clip, footage.choose_track)
def correct_clip(choose):
    clip, kind = _upload(choose), choose.choice(["bib", "point", "track"])
    if kind == "track":
        track = choose.one(clip.recording.tracks.all())
        send = partial(footage.choose_track, clip, track)
        return Write(f"{clip.recording.name}: track {track.pk}", send, {fact(clip, kind): track})
    value = choose.one(BIBS) if kind == "bib" else choose.point(clip.race)
    write = edit(footage.correct_clip, clip, kind, value, can_undo=bool(getattr(clip, kind)))
    write.words = f"{clip.recording.name}: {kind} = {value}"
    return write


def _withdrawing_folder(point, said):
    def noting():
        # A point that a clip was given as its runner changed races is the clip's own.
        moved = {"runner__former_entries__isnull": False}
        answered = [each for each in said.placed_by_folder if not has(Clip, each, **moved)]

        def noted(_):
            assert "Day" not in again(point).folder_names
            left = [each for each in answered if each.read() == point]
            assert not left, f"the answer was withdrawn, and still counts: {left}"

        return noted

    return Write(
        f"folder Day is not {point} of {point.race}",
        partial(footage.withdraw_folder, "Day", point),
        ends=lambda each: each in said.placed_by_folder and each.read() == point,
        noting=noting,
    )


@driving(footage.withdraw_folder)
def withdraw_folder(choose):
    points = RecordingPoint.objects.select_related("race").order_by("pk")
    return _withdrawing_folder(choose.one([p for p in points if p.folder_names]), choose.said)


@driving(footage.place_folder)
def place_folder(choose):
    point, said = choose.point(choose.race()), choose.said

    def noting():
        asked = point.race.clips.filter(recording__name__startswith="Day/", passage=None)
        unplaced = list(asked.filter(point=None, point_is_chosen=False))
        others = {fact(clip, "point"): clip.point for clip in asked.exclude(point=None)}

        def noted(_):
            assert others == {each: each.read() for each in others}, "the answer moved other clips"
            said.facts |= {fact(clip, "point"): point for clip in unplaced}
            said.placed_by_folder |= {fact(clip, "point") for clip in unplaced}

        return noted

    # A raw recording keeps the camera that the answer gives it.
    raw = point.race.scans.filter(recording__name__startswith="Day/", recording__camera=None)
    can_undo = not (point.folder_names or raw)
    send = partial(footage.place_folder, "Day", point)
    return Write(
        f"folder Day is {point} of {point.race}",
        send,
        noting=noting,
        undo=lambda _: can_undo and _withdrawing_folder(point, said),
    )


@driving(footage.scan_instead)
def scan_instead(choose):
    clip, said = _upload(choose), choose.said

    def noting():
        labelled = Clip.objects.filter(recording=clip.recording_id, passage=None)
        labelled = [each for each in labelled.order_by("pk") if each.bib and each.track]
        people = [(person_of(each.track).label, each.runner_id) for each in labelled]

        def noted(_):
            made = Statement.objects.filter(recording=clip.recording_id)
            for statement, (label, runner_id) in zip(made, people, strict=bool(people)):
                said.facts[fact(statement, "anchor")] = (statement.seconds, statement.box)
                said.verdicts[label].append(Verdict(statement.pk, "runner", runner_id))

        return noted

    return Write(
        f"look for everyone in {clip.recording.name}",
        partial(footage.scan_instead, clip.race, clip.recording),
        ends=lambda each: (
            each.model is Clip
            and not has(Clip, each, recording__in=Recording.objects.exclude(pk=clip.recording_id))
        ),
        noting=noting,
    )


def _restoring(deleted):
    return Write(f"restore {deleted.recording.name}", partial(deletion.restore, deleted))


@driving(deletion.delete_recording, deletion.delete_clip)
def delete_footage(choose):
    if choose.random() < 0.5:
        recording = _scan(choose).recording
        send = partial(deletion.delete_recording, recording)
    else:
        recording = (clip := _upload(choose)).recording
        send = partial(deletion.delete_clip, clip)
    kept = Deletion.objects.filter(recording=recording).select_related("race", "recording")
    return Write(
        f"delete {recording.name}",
        send,
        says={fact(recording, "original"): True},
        undo=lambda _: _restoring(kept.latest("pk")),
    )


@driving(deletion.restore)
def restore_footage(choose):
    return _restoring(choose.one(Deletion.objects.select_related("race", "recording")))


@driving(deletion.purge)
def purge_footage(choose):
    deleted, said = choose.one(Deletion.objects.select_related("race", "recording")), choose.said
    recording = deleted.recording

    def noting():
        ids = set(recording.statements.values_list("pk", flat=True))
        return lambda _: said.forget_statements(ids if deleted.is_raw else set())

    return Write(
        f"purge {recording.name}",
        partial(deletion.purge, deleted),
        ends=lambda each: (
            each.is_of(recording)
            or has(Statement, each, recording=recording)
            or (each.model, each.pk) == (Clip, deleted.former_clip_id)
        ),
        noting=noting,
    )


def _may_have_learnt_from_them(each):
    """An erasure takes such a model away, and with it the pin."""
    return each.name == "pin" and not has(Analysis, each, pinned_model__race__name="Earlier")


@driving(erasure.erase_passage)
def erase_passage(choose):
    """Mostly one without a runner, since the others are refused."""
    passage = _passage(choose, **({"clip__runner": None} if choose.random() < 0.8 else {}))
    race, said, label = choose.race(), choose.said, person_of(passage.track).label

    def noting():
        ids = set(Statement.objects.filter(passage=passage.pk).values_list("pk", flat=True))
        is_matched = Passage.objects.filter(pk=passage.pk, clip__runner__isnull=False).exists()

        def noted(_):
            assert not is_matched, "a runner's passage was erased"
            said.erased_people.add(label)
            said.forget_statements(ids)

        return noted

    return Write(
        f"erase passage {label}",
        partial(erasure.erase_passage, race, passage),
        ends=lambda each: (
            has(Statement, each, passage=passage.pk) or _may_have_learnt_from_them(each)
        ),
        noting=noting,
    )


@driving(erasure.erase_runner)
def erase_runner(choose):
    runner, said = choose.runner(), choose.said

    def entries():
        now = Runner.objects.filter(pk=runner.pk).first() or runner
        return {now.bib, *(bib for _, bib in now.former_entries or [])}

    def noting():
        bibs = entries()
        matched = Passage.objects.filter(clip__runner=runner).select_related("track__recording")
        people = {person_of(each.track).label for each in matched}
        people |= {
            label
            for label in list(said.verdicts)
            if said.last_verdict(label)[1:] == ("runner", runner.pk)
        }
        for model in (Clip, Deletion):
            uploads = model.objects.filter(runner=runner, recording__scan=None).exclude(track=None)
            # Where someone says that the same person is another runner, the owner is told instead.
            claimed = Q(runner__isnull=False) | Q(bib_is_typed=True)
            for others in (Clip.objects, Deletion.objects):
                rivals = others.filter(claimed).exclude(runner=runner).exclude(track=None)
                uploads = uploads.exclude(track__in=rivals.values("track"))
            people |= {person_of(each.track).label for each in uploads}
        named = Statement.objects.filter(Q(runner=runner) | Q(runner=None, bib__in=bibs))
        ids = set(named.values_list("pk", flat=True))
        about = Change.objects.filter(Q(runner=runner) | Q(former_runner=runner))
        entry_ids = set(about.values_list("pk", flat=True))

        def noted(_):
            said.erased_ids.add(runner.pk)
            said.erased_entry_ids |= entry_ids
            said.erased_names |= said.names[runner.pk]
            said.erased_people |= people
            said.forget_statements(ids - set(Statement.objects.values_list("pk", flat=True)))

        return noted

    def ends(each):
        bibs = entries()
        theirs = Q(runner=runner) | Q(runner=None, bib__in=bibs)
        if each.model is Statement:
            # So does all that was said of a passage that is, or probably is, theirs.
            about = Statement.objects.filter(pk=each.pk).first()
            person = about and Statement.objects.filter(
                recording=about.recording_id, seconds=about.seconds
            )
            passage = about and about.passage
            return bool(person and person.filter(theirs)) or bool(
                passage and passage.verdict in ("", "automatic")
            )
        for model in (Clip, Deletion):
            videos = list(model.objects.filter(theirs).values_list("recording", flat=True))
            theirs |= Q(recording__in=videos, runner=None, bib_is_typed=False)
        uploads = {
            (model, pk)
            for model, field in ((Clip, "pk"), (Recording, "recording"))
            for pk in Clip.objects.filter(theirs).values_list(field, flat=True)
        } | {
            (model, pk)
            for model, field in ((Clip, "former_clip_id"), (Recording, "recording"))
            for pk in Deletion.objects.filter(theirs, is_raw=False).values_list(field, flat=True)
        }
        is_raw = has(Recording, each, scan__isnull=False)
        return (
            each.is_of(runner)
            or ((each.model, each.pk) in uploads and not is_raw)
            or has(Sighting, each, runner=runner)
            or has(Sighting, each, runner=None, lookup_bib__in=bibs)
            or has(Sighting, each, runner=None, bib__in=bibs)
            or _may_have_learnt_from_them(each)
        )

    send = partial(erasure.erase_runner, runner)
    return Write(f"erase {runner}", send, ends=ends, noting=noting)


def _pinning(race, model):
    own = Fact(Analysis, race.pk, "pin")
    old = race.analysis.pinned_model
    return Write(
        f"{race}: pin {model and model.race}",
        partial(models.pin, race, model, {"pinned_model_id": old and old.pk}),
        says={own: model and model.pk},
        based_on=(own,),
        undo=lambda _: _pinning(again(race), old),
    )


@driving(models.pin, models.choose_training)
def pin_model(choose):
    race = choose.one(Analysis.objects.select_related("race")).race
    if choose.random() < 0.2:
        timing = choose.choice(Analysis.Timing.values)
        send = partial(models.choose_training, race, {"timing": timing})
        return Write(f"{race}: train {timing}", send, {Fact(Analysis, race.pk, "timing"): timing})
    return _pinning(
        race, choose.choice([None, *Model.objects.select_related("race").order_by("pk")])
    )
