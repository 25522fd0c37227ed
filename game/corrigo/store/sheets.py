"""Cells for CSV files that a spreadsheet may open."""


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula is marked as text."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
