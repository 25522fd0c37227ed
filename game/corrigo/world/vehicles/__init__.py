"""One module a vehicle: its dynamics, its expert, and how it looks and sounds."""
