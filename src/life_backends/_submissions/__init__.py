"""Code as people write it: loading it, finding its step by trying, and calling that."""
