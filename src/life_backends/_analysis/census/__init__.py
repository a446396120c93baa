"""What many soups leave behind."""
