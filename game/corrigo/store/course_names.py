"""Telling whose a file is from the name that Moodle or Canvas gave it."""

import re

MOODLE = re.compile(r"(.+?)_assignsubmission_[a-z]")
"""`NAME_ID_assignsubmission_file_` is a folder, or the start of a file's name."""
_CANVAS = re.compile(
    r"(?:(\w+?)_)??(?:LATE_)?(\d+|anon_[A-Za-z0-9]+)_(?:[1-9]\d*_.|(?:text|link)\.html$)"
)
"""`lastfirst_LATE_USER_FILE_name`, where USER and FILE are numbers. LATE may be missing."""


def student_of(path: str) -> str | None:
    """The student's name and number, from the outermost part of the path that has them."""
    for part in path.split("/"):
        if found := MOODLE.match(part):
            return found[1]
        if (found := _CANVAS.match(part)) and (found[1] or found[2].startswith("anon")):
            return "_".join(filter(None, found.groups()))
    return None
