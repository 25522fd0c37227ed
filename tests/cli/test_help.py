import re

import pytest
import typer

from corrigo import names
from corrigo.cli import help as texts
from corrigo.cli.app import app, main
from corrigo.tracks.catalog import BUILT_IN

ROOT = typer.main.get_command(app)
COMMANDS = {
    (name, *filter(None, [inner])): command
    for name, outer in ROOT.commands.items()
    for inner, command in getattr(outer, "commands", {"": outer}).items()
}


def help_of(capsys, *words):
    with pytest.raises(SystemExit) as end:
        main([*words, "--help"])
    assert end.value.code == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_each_command_has_an_example_that_it_accepts_and_shows_no_raw_type(words, capsys):
    text = help_of(capsys, *words)
    assert not re.search(r"<\w|list\[|[<>]=|[{}]", text)
    example = text.partition("Example:")[2].split()[1:]
    assert tuple(example[: len(words)]) == words
    COMMANDS[words].make_context(words[-1], example[len(words) :])


def test_the_overview_names_every_command_and_teach_every_method_and_track(capsys):
    overview, teach = help_of(capsys), help_of(capsys, "teach")
    assert all(re.search(rf"^  {name} ", overview, re.M) for name in ROOT.commands)
    assert [*texts.METHODS] == [*names.METHODS]
    assert all(name in teach for name in (*BUILT_IN, *names.METHODS))
