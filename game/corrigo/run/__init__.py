"""The tick, the rules for who has control, exams and replay."""
