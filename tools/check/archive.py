"""The archives that gpu-check leaves: ordinary .tar.gz files that only ever grow.

Each file is appended as a gzip member of its own, and no end marker is written, so an archive is
whole after every append, and a kill during one costs only that file. A later copy of a file
replaces an earlier one.
"""

import gzip
import io
import tarfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

MOST_PART_BYTES = 15 << 20
GZIP_WINDOW_BITS = 31


class Archive:
    def __init__(self, stem: Path, most_parts: int) -> None:
        self.stem = stem
        self.most_parts = most_parts
        self.part = 1
        self.part_bytes = 0

    def add(self, name: str, content: bytes) -> bool:
        """False if there is no room for it."""
        header = tarfile.TarInfo(name)
        header.size, header.mtime = len(content), int(time.time())
        padding = bytes(-len(content) % tarfile.BLOCKSIZE)
        member = gzip.compress(header.tobuf() + content + padding, compresslevel=6)
        if self.part_bytes + len(member) > MOST_PART_BYTES:
            if len(member) > MOST_PART_BYTES or self.part == self.most_parts:
                return False
            self.part, self.part_bytes = self.part + 1, 0
        with open(f"{self.stem}-{self.part}.tar.gz", "ab") as file:
            self.part_bytes += file.write(member)
        return True


def files_in(part: Path) -> Iterator[tuple[str, bytes]]:
    """Ends quietly at a file that was cut short."""
    rest = part.read_bytes()
    while rest:
        member = zlib.decompressobj(GZIP_WINDOW_BITS)
        unpacked = member.decompress(rest)
        if not member.eof:
            return
        rest = member.unused_data
        with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as tar:
            for entry in tar:
                if content := tar.extractfile(entry) if entry.isfile() else None:
                    yield entry.name, content.read()
