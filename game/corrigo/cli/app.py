"""The commands by name, and the one place where errors become messages.

A command imports what it runs inside its function, so `--help` loads no more than typer.
"""

import io
import logging
import sys
from collections.abc import Callable

import typer

from corrigo.cli import driving, files, lab, options, replay, teaching, track
from corrigo.errors import UserError, describe

app = typer.Typer(
    help="Teach a car or a quadcopter by showing and correcting. With no command, the game opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "play": driving.play, "record": driving.record, "train": teaching.train,
    "teach": teaching.teach, "eval": driving.evaluate, "replay": replay.replay,
    "edit": teaching.edit, "compare": lab.compare, "study": lab.study, "pack": files.pack,
    "unpack": files.unpack, "bench": lab.bench, "list": files.listing,
}  # fmt: skip
for name, command in COMMANDS.items():
    app.command(name)(options.with_groups(command))
tracks = typer.Typer(help="Describe a track file, or keep it under a name.", rich_markup_mode=None)
tracks.command("info")(track.info)
tracks.command("import")(track.keep)
app.add_typer(tracks, name="track")
exports = typer.Typer(help="Data and policies for other tools.", rich_markup_mode=None)
for command in (files.csv, files.minari, files.onnx):
    exports.command()(command)
app.add_typer(exports, name="export")


def main(args: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit status 2."""
    # `args` stays None where it can, because only then does typer expand wildcards on Windows.
    typed = sys.argv[1:] if args is None else args
    if not typed or (typed[0].startswith("-") and typed[0] not in ("-h", "--help")):
        args = ["play", *typed]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot hold every letter of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    notes = logging.getLogger("corrigo")
    notes.setLevel(logging.INFO)
    notes.handlers, notes.propagate = [logging.StreamHandler(sys.stderr)], False
    try:
        app(args, prog_name="corrigo")
    except (UserError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        sys.exit(2)
