"""The forms that people type, or save from their own programs. None has a header to know it by."""
