"""What Python programs use. It checks their arguments and calls the packages below."""
