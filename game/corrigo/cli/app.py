"""The commands by name, and the one place where errors become messages.

A command imports what it runs inside its function, so `--help` loads no more than typer.
"""

import io
import sys

import typer

from corrigo.cli import (
    bench,
    compare,
    edit,
    evaluate,
    export,
    listing,
    pack,
    play,
    record,
    replay,
    teach,
    track,
    train,
)
from corrigo.errors import UserError, describe

app = typer.Typer(
    help="Teach a car or a quadcopter by showing and correcting. With no command, the game opens.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("play")(play.play)
app.command("record")(record.record)
app.command("train")(train.train)
app.command("teach")(teach.teach)
app.command("eval")(evaluate.evaluate)
app.command("replay")(replay.replay)
app.command("edit")(edit.edit)
tracks = typer.Typer(help="Describe a track file, or keep it under a name.", rich_markup_mode=None)
tracks.command("info")(track.info)
tracks.command("import")(track.keep)
app.add_typer(tracks, name="track")
app.command("compare")(compare.compare)
app.command("study")(compare.study)
app.command("pack")(pack.pack)
app.command("unpack")(pack.unpack)
exports = typer.Typer(help="Data and policies for other tools.", rich_markup_mode=None)
for command in (export.csv, export.minari, export.onnx):
    exports.command()(command)
app.add_typer(exports, name="export")
app.command("bench")(bench.bench)
app.command("list")(listing.listing)


def main(args: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit status 2."""
    # `args` stays None where it can, because only then does typer expand wildcards on Windows.
    typed = sys.argv[1:] if args is None else args
    if not typed or (typed[0].startswith("-") and typed[0] not in ("-h", "--help")):
        args = ["play", *typed]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows cannot hold every letter of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(args, prog_name="corrigo")
    except (UserError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        sys.exit(2)
