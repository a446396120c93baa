"""Counts the objects that many random soups leave behind, as Catagolue does."""
