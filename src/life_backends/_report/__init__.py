"""Results and verdicts as text, HTML, Markdown and CSV."""
