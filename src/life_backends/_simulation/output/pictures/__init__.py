"""What a picture shows, and how it becomes a PNG or a GIF."""
