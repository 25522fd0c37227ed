"""A track the other way round, or in another size."""

from msgspec import to_builtins
from msgspec.structs import replace

from corrigo.tracks.spec import OpenEdge, TrackSpec, validated


def reversed_spec(spec: TrackSpec, length: float) -> TrackSpec:
    """Reverse the track from the same start line. Left and right change places."""

    def back(metres: float) -> float:
        return max(length - metres, 0.0)

    def other_side(edge: OpenEdge) -> OpenEdge:
        side = "left" if edge.side == "right" else "right" if edge.side == "left" else "both"
        return replace(edge, from_m=back(edge.to_m), to_m=back(edge.from_m), side=side)

    return replace(
        spec,
        name=f"{spec.name[:70]} reversed",
        points=(spec.points[0], *spec.points[:0:-1]),
        open_edges=tuple(map(other_side, spec.open_edges)),
        ice=tuple(replace(i, from_m=back(i.to_m), to_m=back(i.from_m)) for i in spec.ice),
        obstacles=tuple(
            replace(o, at_m=back(o.at_m) % length, offset_m=-o.offset_m) for o in spec.obstacles
        ),
    )


def scaled_spec(spec: TrackSpec, by: float, size: float) -> TrackSpec:
    """The track with every length multiplied `by` this, for a vehicle of this `size`."""

    def scaled(value: object, key: str = "") -> object:
        if isinstance(value, dict):
            return {k: scaled(v, k) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [scaled(item, key) for item in value]
        is_length = key == "points" or key.endswith("_m")
        return value * by if is_length and isinstance(value, int | float) else value

    named = replace(spec, name=f"{spec.name[:65]} x{by:g}", stated_size=size)
    return validated(scaled(to_builtins(named)))
