"""`--help`: options in groups, values in plain words, and an example for each command."""

import re
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

from corrigo import shipped

COMMAND_GROUPS = {
    "Play and teach": "play record train teach edit",
    "Examine": "eval replay compare study bench",
    "For a class or a study": "assignment mark experiment",
    "Files": "list pack unpack track export",
}
OPTION_GROUPS = {
    "Only for some methods": (
        "start beta beta_decay speed rewind whole_laps calls_per_lap drill_at round_steps"
    ),
    "The teacher": "teacher delay_ms shift_ms",
    "Track and vehicle": "track scale reverse vehicle steering_only",
    "Starts and physics": "starts vary_grip vary_mass vary_wind",
    "The learner and its training": "sensor model loss plain device",
    "General": "jobs scheduler seed home as_json help",
}
VALUE_WORDS = {
    "DIR": "home against",
    "FILE": "video",
    "METHOD": "method",
    "MODE": "mode",
    "PART": "only",
    "PATH": "out",
    "RECORDING": "drop restore toggle_erasures",
    "TRACK": "track exam_track",
    "ADDRESS": "scheduler",
}
"""What to call the value of these options. Any other is N, X or NAME, by its type."""
EXAMPLES = {
    "play": "play --mode correct --learner sample-cloned",
    "record": "record --teacher keys --track oval --laps 2",
    "train": "train pat sample.jsonl",
    "teach": "teach pat --method takeover --teacher keys --track wild:7",
    "edit": "edit pat --round 2",
    "eval": "eval sample-corrected --track circuit --laps 20",
    "replay": "replay sample.jsonl --video lap.webm --to-s 10",
    "compare": "compare --method bc dagger --seeds 5 --out results",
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
}
OTHER_TRACKS = {
    "wild:SEED[:LEVEL]": "A generated track with hazards. Levels go from 1 to 10.",
    "random:SEED": "A generated track without hazards.",
    "career:NAME": "A track of the career, such as career:orchard.",
    "NAME or FILE": "One that you have kept, or a file that `track import` can read.",
}


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_typed(each) for each in self.params if _is_argument(each))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict[str, list[tuple[str, str]]](list)
        for each in self.get_params(ctx):
            if record := each.get_help_record(ctx):
                group = _key_for(each.name, OPTION_GROUPS) or "Options"
                title = "Arguments" if _is_argument(each) else group
                sections[title].append((_typed(each, record[0]), _in_words(record[1])))
        names = {each.name for each in self.params}
        if "method" in names:
            sections["Methods"] = [*METHODS.items()]
        if "track" in names:
            built_in = sorted(path.stem for path in (shipped.ASSETS / "tracks").glob("*.toml"))
            sections["Tracks"] = [("Built in", ", ".join(built_in)), *OTHER_TRACKS.items()]
        for title in ("Arguments", "Options", *OPTION_GROUPS, "Methods", "Tracks"):
            if sections[title]:
                with formatter.section(title):
                    formatter.write_dl(sections[title], col_max=24)
        formatter.write(f"\nExample:\n  corrigo {EXAMPLES[self.name or '']}\n")


class Overview(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in COMMAND_GROUPS.items():
            firsts = {n: (self.commands[n].help or "").partition(". ")[0] for n in names.split()}
            with formatter.section(title):
                formatter.write_dl([(n.ljust(10), f"{x.rstrip('.')}.") for n, x in firsts.items()])
        formatter.write("\n`corrigo COMMAND --help` gives its options and an example.\n")
        formatter.write("`corrigo --version` prints the version.\n")


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument" and not parameter.hidden)


def _key_for(name: str | None, table: dict[str, str]) -> str | None:
    return next((key for key, names in table.items() if name in names.split()), None)


def _typed(parameter: Any, shown: str = "") -> str:
    """As the user types it. typer would show its Python type, as in `--track <list[str]>`."""
    if _is_argument(parameter):
        return str(parameter.name).upper() + ("..." if parameter.nargs == -1 else "")
    option, _, kind = shown.partition(" <")
    by_type = "N" if kind.startswith("int") else "X" if kind.startswith("float") else "NAME"
    word = _key_for(parameter.name, VALUE_WORDS) or (kind[:-1] if "|" in kind else by_type)
    return f"{option} {word}" if kind else option


def _in_words(text: str) -> str:
    text = re.sub(r"([\d.]+)<=x<=([\d.]+)", r"from \1 to \2", text)
    return re.sub(r"x>=([\d.]+)", r"\1 or more", text).replace("  [", " [")
