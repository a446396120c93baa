"""The `life` command: one module for each subcommand."""
