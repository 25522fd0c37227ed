"""What a learner, a recording or a track may be called. Each name is also a file's."""

import re
import unicodedata

from corrigo.errors import UserError

MAX_NAME = 40
_NAME = re.compile(rf"\w([\w .-]{{0,{MAX_NAME - 2}}}[\w-])?")
# The first two scripted teachers, and what Windows refuses as a file name.
_RESERVED = re.compile(r"expert|keys|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def require_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(_marks_as_letters(name)) or _RESERVED.fullmatch(name):
        raise UserError(
            f"'{name}' cannot be a {what}'s name. Use up to {MAX_NAME} letters, digits, spaces, "
            "hyphens and underscores, and not a reserved word such as expert or keys."
        )


def as_name(text: str, otherwise: str) -> str:
    """The text, less what a name may not hold."""
    allowed = (c if re.match(r"[\w .-]", _marks_as_letters(c)) else "-" for c in text)
    kept = "".join(allowed).lstrip(" .-")[:MAX_NAME].rstrip(" .-")
    return kept if kept and not _RESERVED.fullmatch(kept) else otherwise


def folded(name: str) -> str:
    """Two names are the same if they differ only in letter case, or in how accents are encoded."""
    return unicodedata.normalize("NFC", name).casefold()


def _marks_as_letters(text: str) -> str:
    """Many scripts spell with combining marks and joiners, which a pattern's `\\w` leaves out."""
    return "".join(
        "a" if unicodedata.category(c)[0] == "M" or c in "\u200c\u200d" else c for c in text
    )
