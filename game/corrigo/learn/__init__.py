"""Labels, datasets, training, teaching methods and rounds."""
