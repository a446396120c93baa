"""What differs when the code is a program: its build, its launches, and its replay."""
