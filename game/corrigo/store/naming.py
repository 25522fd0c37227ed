"""What a learner, a recording or a track may be called. Each name is also a file's."""

import re

from corrigo.errors import UserError

MAX_NAME = 40
_NAME = re.compile(rf"\w([\w .-]{{0,{MAX_NAME - 2}}}[\w-])?")
# The first two scripted teachers, and what Windows refuses as a file name.
_RESERVED = re.compile(r"expert|keys|(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def require_name(what: str, name: str) -> None:
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name):
        raise UserError(
            f"'{name}' cannot be a {what}'s name. Use up to {MAX_NAME} letters, digits, spaces, "
            "hyphens and underscores, and not a reserved word such as expert or keys."
        )


def as_name(text: str, otherwise: str) -> str:
    """The text, less what a name may not hold."""
    kept = re.sub(r"[^\w .-]", "-", text).lstrip(" .-")[:MAX_NAME].rstrip(" .-")
    return kept if kept and not _RESERVED.fullmatch(kept) else otherwise
