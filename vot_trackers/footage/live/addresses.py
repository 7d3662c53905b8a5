"""Telling a URL from a path, taking its login out, and showing it without its password."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from vot_trackers.errors import InputError

# Showing is greedier than parsing: all up to the last `@` is hidden, whether the scheme is right, mistyped or missing.
_LOGIN = re.compile(
    r"""(?<![^\s'"=])
        (?: ([\w+.-]*[:;]?//|(?:rtsp|http)s?:?/) (?:.*:.*|[^/]*)
          | [^\s'"=/]*:(?!\s).*
        )@""",
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_SECRET = re.compile(r"(?:pass|pwd|pw\b|psw|token|secret|key|auth|sig)[\w-]*=([^&;\s]*)", re.IGNORECASE)
_IN_QUERY = re.compile(r"[^@=?]*(\?[^@=]*=[^#]*)?")  # a path without `@`, whose query has it only in values


class Address(NamedTuple):
    """A URL, parted from its login."""

    url: str
    user: str
    password: str
    name: str  # for messages

    def __repr__(self) -> str:
        return self.name


def scheme(source: str) -> str | None:
    match = re.match("([A-Za-z][A-Za-z0-9+.-]+)://", source)
    return match and match[1].lower()


def redacted(text: str) -> str:
    """Without the login of any URL in it, even a mistyped one, and without secrets in the URL's path or query."""
    spans = [(match.start() + len(match[1] or ""), match.end() - 1) for match in _LOGIN.finditer(text)]
    spans += [match.span(1) for match in _SECRET.finditer(text)]
    shown, at = "", 0
    for start, end in sorted(spans):  # Each is found in the whole text, since they may overlap.
        shown += text[at:start] + "***" if start > at or not shown else ""
        at = max(at, end)
    return shown + text[at:]


def parse_address(url: str) -> Address:
    """A URL that could name either of two hosts is refused, since the wrong one would get the password."""
    name = redacted(url)
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:  # Its words may quote the password.
        parts = None
    if "@" in url and (parts is None or _is_ambiguous(parts)):
        raise InputError(
            f"cannot open {name}: it is unclear where the login ends and the host begins. Percent-encode the login and "
            "any @ after the host: %40 for @, %2F for /, %3F for ?, %23 for #, %5B for [ and %5D for ]"
        )
    if parts is None or not parts.hostname or re.search(r"[\\\s%]", parts.hostname.split("%25")[0]):
        raise InputError(f"cannot open {(parts and name) or 'the URL'}: its host or port is malformed")
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2])
    return Address(bare.geturl(), unquote(parts.username or ""), unquote(parts.password or ""), name)


def _is_ambiguous(parts: SplitResult) -> bool:
    """Whether an `@` after the host could instead be the end of a login with a `/`, `?` or `#` in it."""
    rest = parts._replace(scheme="", netloc="").geturl()
    if "@" not in rest or ":" not in parts.netloc + rest.rpartition("@")[0]:
        return False
    if "@" in parts.netloc:
        return True
    return not (_is_numeric(parts.hostname or "") or (parts.path and _IN_QUERY.fullmatch(rest)))


def _is_numeric(host: str) -> bool:
    """No user has such a name."""
    try:
        return host == "localhost" or bool(ipaddress.ip_address(host))
    except ValueError:
        return False
