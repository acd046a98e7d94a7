from ml.language import gettext
from tests.site.support import text, upload, url
from workers import claims

SPANISH = {"Accept-Language": "es"}


def test_a_failed_clip_is_explained_in_spanish_and_its_name_stays_text(editor, race):
    upload(editor, race, "<b>/7.mp4", b"video")
    message = "The video is only {seconds:.2f} s long; a clip needs at least one second."
    reason = gettext(message).format(seconds=0.6)
    claims.finish(claims.claim_next("video"), reason)
    page = text(editor.get(url("clips", race), headers=SPANISH))
    assert "El vídeo solo dura 0.60 s" in page
    assert "que hay en <code>&lt;b&gt;</code>" in page
    assert 'aria-label="Dorsal en &lt;b&gt;/7.mp4"' in page
