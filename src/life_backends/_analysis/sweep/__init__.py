"""Soups at a range of densities, and what becomes of them."""
