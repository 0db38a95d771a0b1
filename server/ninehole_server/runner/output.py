"""What a bot prints."""

import re

KEPT_AT_EACH_END = 32 * 1024
_GAP = re.compile(r"\n\[\.\.\. (\d[\d,]{0,24}) bytes left out \.\.\.\]\n")


class Output:
    """Keeps the start and the end, however much is written."""

    def __init__(self, kept: int = KEPT_AT_EACH_END) -> None:
        self.size = 0
        self._kept = kept
        self._head = bytearray()
        self._tail = bytearray()

    def write(self, data: bytes) -> None:
        self.size += len(data)
        room = self._kept - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[: -self._kept]

    def restore(self, text: str) -> None:
        """Add text that `text` or `take` returned, and count the bytes that it left out."""
        if gap := _GAP.search(text):
            self.size += int(gap[1].replace(",", ""))
        self.write(_GAP.sub("", text, count=1).encode())

    def take(self, whole_lines: bool) -> str:
        """Return the text and clear it. With `whole_lines`, a short unfinished line may be kept."""
        end = self._head.rfind(b"\n") + 1 if whole_lines and not self._tail else len(self._head)
        rest, self._head = self._head[end:], self._head[:end]
        self.size -= len(rest)
        text = self.text()
        self.size, self._head, self._tail = len(rest), rest, bytearray()
        return text

    def text(self) -> str:
        left_out = self.size - len(self._head) - len(self._tail)
        gap = f"\n[... {left_out:,} bytes left out ...]\n".encode() if left_out else b""
        return (self._head + gap + self._tail).decode(errors="backslashreplace")
