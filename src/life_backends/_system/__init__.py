"""What the operating system provides: errors, files, cores, memory and child processes."""
