"""Finds the data and the end of a chunked body, with a browser's patience for its lines."""

import re

_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*+(?:;[^\n]*+|\r?)\n")
_LINE_BYTES = 16 * 1024  # As in Chromium.


class Chunks:
    """Takes bare line feeds, and passes over extensions and trailers, whatever they hold."""

    def __init__(self) -> None:
        self.is_broken = False
        self.surplus: bytes | None = None  # What followed the body, once it has ended.
        self._line = b""  # One that is not whole yet.
        self._left = 0  # Of the present chunk.
        self._ends_chunk = self._in_trailers = False

    def feed(self, data: bytes) -> bytes:
        """The same data as one well-formed chunk, and the last chunk if the body has ended."""
        data, self._line = self._line + data, b""
        view, parts, at = memoryview(data), [], 0
        while at < len(data) and self.surplus is None and not self.is_broken:
            if self._left:
                parts.append(part := view[at : at + self._left])
                at, self._left = at + len(part), self._left - len(part)
            elif end := data.find(b"\n", at, at + _LINE_BYTES) + 1:
                if self._take_line(data[at:end]):
                    self.surplus = data[end:]
                at = end
            else:
                self._line, self.is_broken = data[at:], len(data) - at >= _LINE_BYTES
                break
        last = b"" if self.surplus is None else b"0\r\n\r\n"
        if not parts:
            return last
        return b"".join([b"%x\r\n" % sum(map(len, parts)), *parts, b"\r\n", last])

    def _take_line(self, line: bytes) -> bool:
        """Whether the line ends the body."""
        is_blank = line in (b"\r\n", b"\n")
        if self._in_trailers:
            return is_blank
        if self._ends_chunk:
            self._ends_chunk, self.is_broken = False, not is_blank
        elif size := _SIZE.match(line):
            self._left = int(size[1], 16)
            self._ends_chunk, self._in_trailers = True, not self._left
        else:
            self.is_broken = True
        return False
