"""`--help`: options in groups, values in plain words, and an example for each command."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

from corrigo import shipped
from corrigo.cli.options import GENERAL, PANELS

COMMAND_GROUPS = {
    "Play and teach": "play record train teach edit",
    "Examine": "eval replay compare study bench",
    "For a class or a study": "assignment mark experiment",
    "Files": "list pack unpack track export",
}
EXAMPLES = {
    "play": "play --mode correct --learner sample-cloned",
    "record": "record --teacher keys --track oval --laps 2",
    "train": "train pat sample.jsonl",
    "teach": "teach pat --method takeover --teacher keys --track wild:7",
    "edit": "edit pat --round 2",
    "eval": "eval sample-corrected --track circuit --laps 20",
    "replay": "replay sample.jsonl --video lap.webm --to-s 10",
    "compare": "compare --method bc dagger --plain --out results",
    "study": "study horizon --quick --out horizon",
    "bench": "bench --only exams",
    "assignment": "assignment week-3",
    "mark": "mark hand-ins --out marks --track glacier",
    "experiment": "experiment three-ways --participant 1",
    "list": "list --json",
    "pack": "pack pat --out pat.corrigo",
    "unpack": "unpack pat.corrigo --name guest",
    "info": "track info Spielberg_centerline.csv",
    "import": "track import Spielberg_centerline.csv --name spielberg",
    "csv": "export csv pat --out pat.csv --observations",
    "minari": "export minari pat --dataset corrigo/pat-v0",
    "lerobot": "export lerobot pat --video --out pat-dataset",
    "onnx": "export onnx pat --out pat.onnx",
}
METHODS = {
    "bc": "Behaviour cloning: the teacher drives, and the learner copies.",
    "drill": "The teacher drives the places where the learner gets into trouble.",
    "takeover": "Correct: the learner drives, and the teacher steps in (HG-DAgger).",
    "dagger": "Classic DAgger: the learner drives, and the teacher says what it should do.",
    "ask": "On call: the learner drives, and calls for help when it is unsure.",
    "interactive-bc": "As dagger, but each policy learns only from the newest round.",
    "smile": "A mixture of policies, each of which learns from one round.",
    "dart": "The teacher drives with added noise, and so shows how to recover.",
    "feature-matching": "The learner practises until its driving has the teacher's averages.",
    "gail": "The learner practises until a critic cannot tell it from the teacher.",
    "finetune": "Train alone: a taught learner improves by reinforcement learning. No teacher.",
}
OTHER_TRACKS = {
    "wild:SEED[:LEVEL]": "A generated track with hazards. Levels go from 1 to 10.",
    "random:SEED": "A generated track without hazards.",
    "career:NAME": "A track of the career, such as career:orchard.",
    "NAME or FILE": "One that you have kept, or a file that `track import` can read.",
}


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self._shown(ctx) if isinstance(each, TyperArgument))
        return ["[OPTIONS]", *map(_as_typed, arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict[str, list[tuple[str, str]]](list)
        for each in self._shown(ctx):
            sections[_panel(each)].append((_as_typed(each), _description(each)))
        names = {each.name for each in self.params}
        if "method" in names:
            sections["Methods"] = [*METHODS.items()]
        if "track" in names:
            built_in = sorted(path.stem for path in (shipped.ASSETS / "tracks").glob("*.toml"))
            sections["Tracks"] = [("Built in", ", ".join(built_in)), *OTHER_TRACKS.items()]
        for title in ("Arguments", "Options", *PANELS, "Methods", "Tracks"):
            if sections[title]:
                with formatter.section(title):
                    formatter.write_dl(sections[title], col_max=24)
        formatter.write(f"\nExample:\n  corrigo {EXAMPLES[self.name or '']}\n")

    def _shown(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = self.get_params(ctx)
        return [each for each in parameters if not each.hidden]


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in COMMAND_GROUPS.items():
            firsts = {n: (self.commands[n].help or "").partition(". ")[0] for n in names.split()}
            with formatter.section(title):
                formatter.write_dl([(n.ljust(10), f"{x.rstrip('.')}.") for n, x in firsts.items()])
        formatter.write("\n`corrigo COMMAND --help` gives its options and an example.\n")
        formatter.write("`corrigo --version` prints the version.\n")


def _panel(parameter: Any) -> str:
    if isinstance(parameter, TyperArgument):
        return "Arguments"
    return GENERAL if parameter.name == "help" else parameter.rich_help_panel or "Options"


def _as_typed(parameter: Any) -> str:
    """A parameter as the user types it. typer would show its type, as in `--laps <int>`."""
    if isinstance(parameter, TyperArgument):
        return str(parameter.name).upper() + ("..." if parameter.nargs == -1 else "")
    option = " / ".join([", ".join(sorted(parameter.opts, key=len)), *parameter.secondary_opts])
    if parameter.is_flag:
        return option
    kind = parameter.type_descriptor
    by_type = {int: "N", float: "X", Path: "PATH"}.get(kind.annotation, "NAME")
    return f"{option} {parameter.metavar or '|'.join(kind.choices or [by_type])}"


def _description(parameter: Any) -> str:
    """A parameter's help, then its default and its range in words."""
    notes = []
    if parameter.show_default and parameter.default is not None and parameter.default is not False:
        notes.append(f"default: {parameter.default}")
    if parameter.max is not None:
        notes.append(f"from {parameter.min} to {parameter.max}")
    elif parameter.min is not None:
        notes.append(f"{parameter.min} or more")
    if parameter.required:
        notes.append("required")
    return f"{parameter.help} [{'; '.join(notes)}]" if notes else str(parameter.help)
