"""Makes a file, a pipe or gzip data into bytes that can be read again and again."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, cast

from .._spec.grid import MOST_CELLS
from .._system.errors import LifeError
from .._system.resources import in_bytes

CHUNK_BYTES = 1 << 20
MOST_STREAMED_BYTES = 256 << 20
TIGHTEST_OWN_GZIP = 250  # at the level that we write, nothing packs to under a 230th of its length
GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def seekable(stream: IO[bytes], is_file: bool) -> Iterator[IO[bytes]]:
    with ExitStack() as cleanup:
        if not is_file:
            import tempfile

            copy = cleanup.enter_context(tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES))
            for chunk in _limited(stream):
                copy.write(chunk)
            stream = copy
        stream.seek(0)
        if stream.read(2) == GZIP_MAGIC:
            stream = cleanup.enter_context(_unpacked(stream))
        stream.seek(0)
        yield stream


def _unpacked(packed: IO[bytes]) -> IO[bytes]:
    """It is measured first and then read in place, so nothing is unpacked to disk."""
    import gzip
    import zlib

    longest_own = TIGHTEST_OWN_GZIP * packed.seek(0, io.SEEK_END)
    packed.seek(0)
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=packed, mode="rb"))
    try:
        for _ in _limited(stream, longest_own):
            pass
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise LifeError(f"the gzip data is damaged ({error}); get a fresh copy") from None
    return stream


def _limited(stream: IO[bytes], longest_own: int = 3 * MOST_CELLS) -> Iterator[bytes]:
    """The chunks of a stream that could be endless."""
    chunk, length = stream.read(CHUNK_BYTES), 0
    limit = max(MOST_STREAMED_BYTES, min(_longest_own_rle(chunk), longest_own))
    while chunk:
        length += len(chunk)
        if length > limit:
            raise LifeError(
                f"it is longer than the limit of {in_bytes(limit)} for gzip and pipes; "
                "give it as a plain file"
            )
        yield chunk
        # A short read was the end; a terminal would wait for another Ctrl-D.
        chunk = stream.read(CHUNK_BYTES) if len(chunk) == CHUNK_BYTES else b""


def _longest_own_rle(head: bytes) -> int:
    """Whatever we saved must open again, however large; no RLE of ours has 3 bytes a cell."""
    match = re.match(rb"#CXRLE .*\n(?:#[CNO] .*\n)*x = (\d{1,19}), y = (\d{1,19}), rule = ", head)
    return 3 * int(match[1]) * int(match[2]) if match else 0
