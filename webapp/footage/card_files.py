"""The files on a camera's card that are not footage. Every way of sending a file asks here."""

import re

from ml.errors import InputError
from ml.language import gettext

# Small copies of a take, for the camera's own screen: GoPro's LRV, DJI's LRF, Insta360's LRV_
# and Sony's C0001S03.MP4. They are valid videos.
_PROXY = re.compile(r"\.(lrv|lrf)$|(^|/)lrv_\d{8}_[^/]*$|\d{4}s03\.(mp4|mxf)$", re.IGNORECASE)
# Thumbnails, subtitles, sound and indexes, and what operating systems leave behind.
_OTHER = re.compile(
    r"\.(thm|srt|xml|wav|cpi|mpl|bdm|sav)$|(^|/)(\.[^./]|thmbnl/|thumbs\.db$|desktop\.ini$)",
    re.IGNORECASE,
)


class NotFootage(InputError):
    """The file is left out on purpose, and nothing is wrong."""


def require_original(name: str) -> None:
    """`name` has the file's folders in it, with / between them."""
    if _PROXY.search(name):
        raise NotFootage(
            gettext(
                "The file is the camera's small copy of a take, in which everyone would be seen "
                "twice. If the original is lost, rename the copy, as in take.mp4."
            )
        )
    if _OTHER.search(name):
        raise NotFootage(gettext("The file is a thumbnail, index or hidden file, and no footage."))
