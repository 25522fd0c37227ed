"""One module a sensor: what a policy is given."""
