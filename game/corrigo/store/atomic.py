"""Writing a file so that a kill or a full disk leaves the old one whole."""

import os
import secrets
import time
from pathlib import Path

REPLACE_TRIES = 20


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        # Windows refuses to replace a file while another process is reading it.
        for tries_left in reversed(range(REPLACE_TRIES)):
            try:
                draft.replace(path)
                return
            except PermissionError:
                if not tries_left:
                    raise
                time.sleep(0.01)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
