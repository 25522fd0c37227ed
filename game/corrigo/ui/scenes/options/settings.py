"""The settings: sound and picture, and the ways of correcting."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from corrigo.ui.app import App
from corrigo.ui.scenes.cards import Card
from corrigo.ui.scenes.options.reaction import ReactionTest
from corrigo.ui.scenes.options.rebind import keys_card
from corrigo.ui.widgets import Row


def settings_card(app: App) -> Card:
    def turned(label: str, field: str, values: Sequence[Any], show: Callable[[Any], str]) -> Row:
        now = getattr(app.settings, field)
        at = min(range(len(values)), key=lambda i: abs(values[i] - now))

        def turn(step: int) -> None:
            to = 1 - at if len(values) == 2 else min(max(at + step, 0), len(values) - 1)
            app.change_settings(**{field: values[to]})

        return Row(label, None, show(now), turn)

    def switch(label: str, field: str) -> Row:
        return turned(label, field, (False, True), lambda on: "yes" if on else "no")

    def teaching() -> list[Row]:
        return [
            turned("Reaction time", "reaction_ms", range(100, 701, 25), "{:.0f} ms".format),
            Row("Reaction test", lambda: app.push(ReactionTest(app)), "measure it in ten seconds"),
            switch("Teach in whole laps", "whole_laps"),
            switch("A failure rewinds", "rewind_on_failure"),
            turned("DAgger's speed", "dagger_speed", (0.5, 0.75, 1.0), "{:.0%}".format),
            turned("DAgger's share for you", "beta", (0.0, 0.25, 0.5), "{:.0%} (beta)".format),
            turned("Calls for help", "calls_per_lap", range(1, 11), "{} a lap".format),
            Row("Back", app.pop),
        ]

    def rows() -> list[Row]:
        card = Card("Teaching", "Advise allows for your reaction time.", teaching, app.pop)
        return [
            turned("Volume", "volume", [step / 10 for step in range(11)], "{:.0%}".format),
            switch("Full screen", "full_screen"),
            switch("Shake", "shake"),
            switch("Flashes", "flashes"),
            Row("Teaching", partial(app.push, card), "reaction time, slow motion, calls"),
            Row("Keys", lambda: app.push(keys_card(app)), "rebind them"),
            Row("Back", app.pop),
        ]

    return Card("Settings", "", rows, app.pop)
