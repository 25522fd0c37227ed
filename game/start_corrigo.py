"""The program's entry. It is outside the package, so that it runs before anything is loaded."""

import signal
import sys


def main() -> None:
    """Ctrl-C and a polite kill both unwind, so nothing is left behind and no traceback is shown."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from corrigo.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(130)
    except (ImportError, RuntimeError) as error:
        # A library that is interrupted while it loads may report that as an error of its own.
        if not isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise
        sys.exit(130)
