"""An experiment's protocol, which a researcher writes as a TOML file."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from corrigo import shipped
from corrigo.errors import UserError, blaming, printable
from corrigo.store.naming import as_name
from corrigo.toml_files import converted, read_table

Condition = Literal["bc", "takeover", "dagger", "drill"]
Seconds = Annotated[float, Meta(ge=1, le=3600)]


class Protocol(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=40)]
    instructions: Annotated[str, Meta(max_length=900)] = "You will teach a vehicle to drive."
    track: str
    vehicle: str | None = None
    practice_seconds: Annotated[float, Meta(ge=0, le=3600)] = 60
    reaction_test: bool = True
    demonstration_seconds: Seconds = 50
    """Every condition goes on from the clone of this one demonstration."""
    condition_seconds: Seconds = 120
    conditions: Annotated[tuple[Condition, ...], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if len(set(self.conditions)) < len(self.conditions):
            raise ValueError("a condition is there twice")

    def order_for(self, participant: int) -> list[Condition]:
        """A row of a Williams design.

        Each condition comes in each place, and straight after each other one, equally often.
        That takes a multiple of n participants for an even number n of conditions, and else of 2n.
        """
        count, row = len(self.conditions), participant - 1
        zigzag = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(count)]
        order = [self.conditions[(row + step) % count] for step in zigzag]
        return order[::-1] if count % 2 and row // count % 2 else order


def find_protocol(typed: Path) -> Path:
    """A file, or the name of a protocol that is shipped."""
    known = {path.stem: path for path in (shipped.ASSETS / "experiments").glob("*.toml")}
    if typed.is_file():
        return typed
    if str(typed).removesuffix(".toml") in known:
        return known[typed.stem]
    raise UserError(f"{typed}: there is no such file. The shipped protocols: {', '.join(known)}.")


def read_protocol(path: Path) -> Protocol:
    table = {"name": printable(path.stem)[:40], **read_table(path, "protocol", ("conditions",))}
    with blaming(path):
        protocol = converted(table, Protocol)
        if as_name(protocol.name, "") != protocol.name:
            raise UserError("its name may hold letters, digits, spaces, hyphens and underscores")
    return protocol
