"""The program's entry. It is outside the package, so that it runs before anything is loaded."""

import atexit
import gc
import signal
import sys
from types import FrameType

# The libraries load a million objects that live to the end. Searching those for garbage, again and
# again as they load and once more at exit, would take a fifth of a short command's time.
gc.set_threshold(100_000)


@atexit.register
def _skip_the_last_search() -> None:
    """triton, which comes with PyTorch's CUDA build, would print a list of leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


if "--multiprocessing-fork" in sys.orig_argv:
    # A child process imports this before its libraries. Ctrl-C reaches it too, but it is the
    # parent's job to end it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class Interrupts:
    """A signal handler that raises KeyboardInterrupt, but waits for the end of an import.

    A library that is interrupted while it loads may print a traceback, raise an error of its own,
    or carry on. A second Ctrl-C does not wait, because a user's own module may never finish.
    """

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.count += 1
        outermost_import = None
        while frame:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                outermost_import = frame
            frame = frame.f_back
        if self.count > 1 or not outermost_import:
            raise KeyboardInterrupt
        # Python calls a frame's own trace function only while there is a global one.
        outermost_import.f_trace = _interrupt_on_return
        sys.settrace(lambda *_: None)


def _interrupt_on_return(frame: FrameType, event: str, value: object) -> None:
    if event == "return":
        raise KeyboardInterrupt


def main() -> None:
    """Ctrl-C and a polite kill both unwind, so nothing is left behind and no traceback is shown."""
    interrupts = Interrupts()
    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            # A shell has its background jobs ignore Ctrl-C, and they should go on doing so.
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, interrupts)
        from corrigo.cli import app

        app.main()
    except KeyboardInterrupt, Exception:
        if not interrupts.count:
            raise
        sys.exit(130)
