"""The rules of lessons, cups, stars, races and the Daily. Nothing here draws."""
