"""The career's screens: School, the cups, their events and the Daily."""
