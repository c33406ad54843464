"""Image files written byte by byte, for layouts and sizes that Pillow does not offer."""

import struct
import zlib


def _chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_grey_png(path, width, height, rows):
    """Streams rows of one byte a pixel. They need not be as many as the header says."""
    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(b"\0" + row) for row in rows) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    chunks = _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels) + _chunk(b"IEND", b"")
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    return path


def write_bmp(path, size, bits, pixels, *, coding=0, table=(), header_size=40):
    """`table` is the palette, or the bit masks."""
    header = struct.pack("<IiiHHI20x", header_size, *size, 1, bits, coding)
    header = (header + struct.pack(f"<{len(table)}I", *table)).ljust(header_size, b"\0")
    start = 14 + len(header)
    path.write_bytes(struct.pack("<2sI4xI", b"BM", start + len(pixels), start) + header + pixels)
    return path
