"""Loads a submission for its definitions, without letting it play."""
