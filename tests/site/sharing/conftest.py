import pytest
from django.core.files.base import ContentFile

from tests.site.analysis.conftest import small_mlp, trained
from webapp.footage.models import Recording, Track

__all__ = ["small_mlp", "trained"]


@pytest.fixture
def store_files():
    """Gives every recording and track each file that it can have."""

    def store():
        for recording in Recording.objects.filter(file=""):
            recording.file.save(f"recordings/{recording.pk}", ContentFile(b"sharp"))
        for track in Track.objects.filter(still=""):
            for kind in Track.PREVIEWS:
                getattr(track, kind).save(f"previews/{track.pk}-{kind}", ContentFile(kind.encode()))

    return store


@pytest.fixture
def files_on_disk(settings):
    def listed():
        folders = (settings.MEDIA_ROOT, settings.UPLOADS_DIR)
        return {path for folder in folders for path in folder.rglob("*") if path.is_file()}

    return listed
