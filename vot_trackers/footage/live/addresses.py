"""Telling a URL from a path, and showing it without its password."""

import re

_LOGIN = re.compile(r"(?<![^\s'\"=])([A-Za-z][A-Za-z0-9+.-]*:?/+)[^/]*?:.*@", re.DOTALL)
_SECRET = re.compile(r"((?:pass|pwd|pw\b|token|secret|key|auth|sig)[\w-]*=)[^&;\s]*", re.IGNORECASE)


def scheme(source: str) -> str | None:
    match = re.match("([A-Za-z][A-Za-z0-9+.-]+)://", source)
    return match and match[1].lower()


def redacted(text: str) -> str:
    """Without the login of any URL in it, even a mistyped one, and without secrets in the URL's path or query."""
    return _SECRET.sub(r"\1***", _LOGIN.sub(r"\1***@", text))


def split_login(url: str) -> tuple[str, str, str]:
    """The URL without its login, the user and the password. People type `@`, `/` and `#` in a password as they are."""
    match = re.fullmatch(r"([^:]+://)([^:/]*):(?![0-9]*/)(.*)@(.*)", url, re.DOTALL)
    return (match[1] + match[4], match[2], match[3]) if match else (url, "", "")
