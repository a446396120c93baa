"""Playing: generations, stop conditions, and what watches a run."""
