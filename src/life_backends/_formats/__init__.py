"""Pattern files. Each format has a module; reading.py and writing.py choose among them."""
