"""Track files from other tools. Each reader gives an `Outline`, which `fit` makes drivable."""
