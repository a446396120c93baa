"""The backend protocol, the registry, and one module or folder for each backend."""
