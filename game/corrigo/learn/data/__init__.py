"""From recordings to labels and datasets, and edits to them."""
