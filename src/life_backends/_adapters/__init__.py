"""Adapters that turn a user's function, class or program into a backend."""
