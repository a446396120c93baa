"""RLE, the run-length encoded format in which most Life patterns are shared."""
