"""Present verdicts to a teacher, to each student, and to services such as Gradescope."""
