"""The studies. Each module has `study(runner, quick, seed)`, which gives its report."""
