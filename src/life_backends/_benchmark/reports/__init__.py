"""Rankings, comparisons and charts of benchmark results."""
