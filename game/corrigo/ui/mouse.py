"""The mouse. A click on a key's hint presses that key, and the right button is Esc."""

import pygame

from corrigo.ui.controls import Controls
from corrigo.ui.draw.canvas import Canvas

POINTING = (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)


class Mouse:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._pressed: str | None = None

    def translate(self, event: pygame.Event, canvas: Canvas) -> list[pygame.Event]:
        """Turn a mouse event into a key press, or convert its position to layout units."""
        if event.type not in POINTING:
            return [event]
        per_point = canvas.density / canvas.scale
        point = event.pos[0] * per_point, event.pos[1] * per_point
        if event.type == pygame.MOUSEMOTION:
            return [pygame.Event(event.type, pos=point)]
        down = event.type == pygame.MOUSEBUTTONDOWN
        if event.button == pygame.BUTTON_RIGHT:
            return [self._controls.press("Esc", down, "mouse")]
        if event.button != pygame.BUTTON_LEFT:
            return []
        if down:
            self._pressed = next((key for box, key in canvas.hotspots if box.holds(point)), None)
        if self._pressed:
            return [self._controls.press(self._pressed, down, "mouse")]
        return [pygame.Event(event.type, pos=point)]
