"""Rewrites the status line and headers of a malformed reply to what a browser takes them for."""

import re

_TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]++"
_FIELDS = rb"(?:(?!(?i:content-length|transfer-encoding):)%s:[^\r\n]*+\r\n)*+" % _TOKEN
# A head that needs no repair: at most one of its lines says where the body ends.
WELL_FORMED = re.compile(
    rb"HTTP/1\.[01] (?P<status>\d{3})(?: [^\r\n]*+)?\r\n%s(?:(?i:content-length: *+"
    rb"(?P<length>\d{1,18})|transfer-encoding: *+(?P<chunked>chunked))\r\n%s)?\r\n"
    % (_FIELDS, _FIELDS)
)
START = re.compile(rb"(?is)\s*+.{0,4}?(?=HTTP)")  # Browsers skip a little, such as a BOM.
END = re.compile(rb"\n\r?\n")

_STATUS_LINE = re.compile(rb"(?i)HTTP(?:/(\d\.\d))?\S*+[ \t]*+(\d*)")
_FIELD = re.compile(rb"(%s)[ \t]*:(.*)" % _TOKEN)
_FOLD = re.compile(rb"[\r\n][ \t]+")
_TYPE = re.compile(r'(?:"[^"]*"|[^,])+')


class InvalidHead(Exception):
    """A reply that a browser refuses too."""


def repaired(head: bytes) -> bytes:
    """The well-formed twin of a head that starts with `HTTP`. Lines that make no sense are lost."""
    first, *rest = head.splitlines(keepends=True)
    line = _STATUS_LINE.match(first)
    assert line
    version, status = b"1.1" if (line[1] or b"") >= b"1.1" else b"1.0", line[2] or b"200"
    if len(status) != 3:
        raise InvalidHead("its status is not three digits")
    lines = [b"HTTP/%s %s " % (version, status)]
    framing: dict[bytes, list[bytes]] = {b"content-length": [], b"transfer-encoding": []}
    for field in filter(None, map(_FIELD.match, _FOLD.sub(b" ", b"".join(rest)).splitlines())):
        if (values := framing.get(field[1].lower())) is None:
            lines.append(b"%s: %s" % (field[1], field[2].strip()))
        else:
            values += (value.strip().lower() for value in field[2].split(b","))
    return b"\r\n".join([*lines, *_framing(*framing.values()), b"", b""])


def _framing(lengths: list[bytes], codings: list[bytes]) -> list[bytes]:
    """The one line that says where the body ends, or none if it ends with the connection."""
    if b"chunked" in codings:
        return [b"Transfer-Encoding: chunked"]
    if len(set(lengths)) > 1:
        raise InvalidHead("its Content-Length headers disagree")
    return [b"Content-Length: " + n for n in lengths[:1] if n.isdigit() and len(n) <= 18]


def content_type_of(values: list[str]) -> str:
    """The last of a reply's media types, which keeps an earlier charset if it repeats the type."""
    if len(values) == 1 and "," not in values[0]:
        return values[0]
    chosen, chosen_kind = "", ""
    for value in _TYPE.findall(",".join(values)):
        kind = value.partition(";")[0].strip().lower()
        if "/" in kind and kind != "*/*" and (kind != chosen_kind or "charset" in value.lower()):
            chosen, chosen_kind = value.strip(), kind
    return chosen
