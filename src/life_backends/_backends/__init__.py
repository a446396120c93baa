"""The built-in backends, and the code that finds a backend and loads cells into it."""
