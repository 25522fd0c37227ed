"""The player against their own learner."""

from corrigo.learn.live import RACE_LAPS, Setup
from corrigo.ui.app import App
from corrigo.ui.draw.panels.dash import Dash
from corrigo.ui.draw.panels.hud import Heading
from corrigo.ui.scenes.cards import Card
from corrigo.ui.scenes.driving.drive import DEAF_S, Drive
from corrigo.ui.widgets import Row


class Race(Drive):
    def __init__(self, app: App, setup: Setup) -> None:
        super().__init__(app, setup, "race")

    def update(self, dt: float) -> None:
        super().update(dt)
        live, rival = self.live, self.live.rival
        if rival and self._app.on_top(self) and not self._may_tick() and live.race_is_over:
            won = live.lead_m > 0
            self._app.sound.play("medal" if won else "stall")
            text = (
                f"By {abs(live.lead_m):.0f} m, after {live.run.seconds:.1f} s. "
                f"Failures: you {live.run.failures}, {live.store.name} {rival.failures}."
            )
            rows = [
                Row("Again", self._start_over),
                self._mode_row("record"),
                Row("Menu", self._leave),
            ]
            title = "You won!" if won else f"{live.store.name} won"
            self._app.push(Card(title, text, lambda: rows, self._leave, DEAF_S))

    def _may_tick(self) -> bool:
        return super()._may_tick() and not self.live.race_is_over

    def _heading(self, dash: Dash) -> Heading:
        lead, done = self.live.lead_m, self.live.run.referee.laps / RACE_LAPS
        gap = f"{abs(lead):.0f} m {'ahead' if lead >= 0 else 'behind'}"
        lap = f"Lap {min(len(dash.laps), RACE_LAPS)} of {RACE_LAPS}"
        return Heading(
            "1st" if lead >= 0 else "2nd", f"{self.live.run.seconds:.1f} s", done, lap, gap
        )
