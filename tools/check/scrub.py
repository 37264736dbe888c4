"""Takes out of results whatever names a machine: hosts, serials, UUIDs, bus IDs and paths."""

import re
from collections.abc import Iterator
from typing import Any

IDENTIFYING_KEYS = {"host", "host_name", "uuid", "roofs_uuid", "serial", "pci_bus_id"}
DROPPED_KEYS = IDENTIFYING_KEYS | {"command", "traceName", "trace_id"}
UUID = re.compile(r"(?:GPU-|MIG-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
FOLDERS = re.compile(r"(?<![\w/.)\]>])/(?:[^\s/'\"`:,;()]+/)+")
LEAST_NAME_LENGTH_IN_BINARY = 8  # a shorter one could be there by chance


def names_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            if key in IDENTIFYING_KEYS and isinstance(member, str) and member:
                yield member
            yield from names_in(member)
    elif isinstance(value, list):
        for item in value:
            yield from names_in(item)


class Scrubber:
    def __init__(self, names: set[str]) -> None:
        self.names = names
        longest_first = sorted(names, key=len, reverse=True)
        self.name_pattern = re.compile(
            rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"
        )

    def text(self, text: str) -> str:
        """A path keeps its last part. A host may be called "bench", so lone words are spared."""
        text = UUID.sub("UUID", FOLDERS.sub("", text))
        return self.name_pattern.sub("NAME", text) if self.names and " " in text else text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            kept = (item for item in value.items() if item[0] not in DROPPED_KEYS)
            return {self.text(key): self.value(member) for key, member in kept}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def finds_name_in(self, content: bytes) -> bool:
        """For CUPTI's images, which cannot be edited. A UUID may be there as its 16 bytes."""
        needles = [name.encode() for name in self.names if len(name) >= LEAST_NAME_LENGTH_IN_BINARY]
        for name in filter(UUID.fullmatch, self.names):
            needles.append(bytes.fromhex(name[-36:].replace("-", "")))
        return any(needle in content for needle in needles)
