"""Collects a class's submissions, checks each one, and writes grades and feedback."""
