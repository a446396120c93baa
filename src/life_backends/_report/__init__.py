"""One model of a report, and the code that writes it in each format.

A feature, such as benchmarks or grading, builds a `document.Document` from plain strings. The
modules `terminal`, `markdown` and `html` each have a `render` function that turns a document into
their format, and that escapes every string. `spreadsheet` writes CSV, `charts` saves figures,
and `progress` shows a progress bar while the results are being produced.
"""
