"""The commands by name, and the one place where errors become messages.

A command imports what it runs inside its function, so that `--help` starts at once.
"""

import io
import logging
import sys
from collections.abc import Callable

import typer

from corrigo import __version__
from corrigo.cli import course, driving, files, lab, options, output, replay, teaching, track
from corrigo.cli.help import Command, Overview
from corrigo.errors import UserError, describe

app = typer.Typer(
    help="Teach a car or a quadcopter by showing and correcting. With no command, the game opens.",
    cls=Overview,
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
    "assignment": course.assignment, "mark": course.mark, "experiment": course.experiment,
}  # fmt: skip
for name, command in COMMANDS.items():
    app.command(name, cls=Command)(options.with_groups(command))
tracks = typer.Typer(help="Describe a track file, or keep it under a name.", rich_markup_mode=None)
tracks.command("info", cls=Command)(track.info)
tracks.command("import", cls=Command)(track.keep)
app.add_typer(tracks, name="track")
exports = typer.Typer(help="Data and policies for other tools.", rich_markup_mode=None)
for command in (files.csv, files.minari, files.lerobot, files.onnx):
    exports.command(cls=Command)(command)
app.add_typer(exports, name="export")


def main(args: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit status 2."""
    # `args` stays None where it can, because only then does typer expand wildcards on Windows.
    typed = sys.argv[1:] if args is None else args
    if typed[:1] in (["--version"], ["-V"]):
        print(f"Corrigo {__version__}")
        sys.exit(0)
    if (ordered := _command_first(typed)) != typed:
        args = ordered
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot hold every letter of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    notes = logging.getLogger("corrigo")
    notes.setLevel(logging.INFO)
    notes.handlers, notes.propagate = [logging.StreamHandler(sys.stderr)], False
    try:
        with output.only_json("--json" in typed):
            app(args, prog_name="corrigo")
    except (UserError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        sys.exit(2)


def _command_first(typed: list[str]) -> list[str]:
    """`--home`, `--seed` and `--json` may come before the command. No command means `play`."""
    at = 0
    while typed[at:] and (option := typed[at].partition("=")[0]) in ("--home", "--seed", "--json"):
        at += 1 if "=" in typed[at] or option == "--json" else 2
    if typed[at:] and (not typed[at].startswith("-") or typed[at] in ("-h", "--help")):
        return typed[at:] + typed[:at]
    return ["play", *typed]
