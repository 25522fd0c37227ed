"""Speed, measured beside baselines."""
