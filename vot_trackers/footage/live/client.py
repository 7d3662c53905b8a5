"""Asking an HTTP server for a URL, and logging in to that server alone."""

import http.client
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from requests.utils import parse_dict_header

from vot_trackers.errors import InputError
from vot_trackers.footage.live.addresses import Address
from vot_trackers.footage.stream import stalled

_ALGORITHMS = ["SHA-512", "SHA-256", "SHA", "MD5-SESS", "MD5"]  # those that requests has, the strongest first
_NEXT_CHALLENGE = re.compile(r',\s*(?=[\w-]+(?:\s+[\w-]+\s*=|\s*,|\s*$))(?=(?:[^"]*"[^"]*")*[^"]*$)')

# After 2 seconds of silence, and then every 2, as often as Linux allows. macOS has the second name for the first.
_PROBES = {"TCP_KEEPIDLE": 2, "TCP_KEEPALIVE": 2, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 127}


class _Probing(HTTPAdapter):
    """A camera that loses power closes nothing. Once it is back, it answers a probe by ending the old connection."""

    def init_poolmanager(self, *sizes: Any, **settings: Any) -> None:
        probes = [(socket.IPPROTO_TCP, getattr(socket, k), value) for k, value in _PROBES.items() if hasattr(socket, k)]
        usual = urllib3.connection.HTTPConnection.default_socket_options
        options = [*usual, (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1), *probes]
        super().init_poolmanager(*sizes, socket_options=options, **settings)


@contextmanager
def request(address: Address, timeout: float) -> Iterator[requests.Response]:
    """The server's answer, with its body still to be read."""
    with requests.Session() as session:
        for prefix in ("http://", "https://"):
            session.mount(prefix, _Probing())
        try:
            response = _logged_in(session, address, timeout)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:  # Their words may quote the address.
            raise _failure(address, error, timeout) from None
        with response:
            if not response.ok:
                status = f"{response.status_code} {http.client.responses.get(response.status_code, '')}".strip()
                raise InputError(f"cannot open {address.name}: the server answered {status}")
            yield response


def _logged_in(session: requests.Session, address: Address, timeout: float) -> requests.Response:
    """The password is sent only when it is asked for, and not to a host that the first one redirects to."""
    settings: Any = session.merge_environment_settings(address.url, {}, True, None, None)
    session.trust_env = False  # Proxies and certificates are settled; a login from .netrc is not wanted.
    get = partial(session.get, headers={"Accept-Encoding": "identity"}, timeout=timeout, **settings)
    first = str(requests.Request("GET", address.url).prepare().url)

    def narrow(response: requests.Response, **_: object) -> None:
        """Requests would mix the fields of several challenges, and answer any host's."""
        offered = response.headers.get("WWW-Authenticate", "")
        foreign = session.should_strip_auth(first, response.url)
        response.headers["WWW-Authenticate"] = "" if foreign else _best_challenge(offered)

    response = get(url=address.url, hooks={"response": narrow})
    challenge = response.headers["WWW-Authenticate"].lower()
    if response.status_code != 401 or not challenge or not (address.user or address.password):
        return response
    response.close()
    login: AuthBase = HTTPBasicAuth(address.user.encode(), address.password.encode())
    if challenge.startswith("digest"):
        login = HTTPDigestAuth(address.user, address.password)

    def authorise(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
        prepared.register_hook("response", narrow)  # before the login's own
        return login(prepared)

    return get(url=response.url, auth=authorise)


def _best_challenge(offered: str) -> str:
    """The strongest Digest, else Basic, else nothing."""
    usable = {}
    for challenge in _NEXT_CHALLENGE.split(offered):
        kind, _, rest = challenge.strip().partition(" ")
        fields = parse_dict_header(rest)
        algorithm = (fields.get("algorithm") or "MD5").upper()
        if kind.lower() == "digest" and algorithm in _ALGORITHMS and {"realm", "nonce"} <= fields.keys():
            usable[_ALGORITHMS.index(algorithm)] = challenge
        elif kind.lower() == "basic":
            usable[len(_ALGORITHMS)] = challenge
    return usable[min(usable)].strip() if usable else ""


def _failure(address: Address, error: BaseException, timeout: float) -> InputError:
    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return stalled(address.name, timeout)
    words = getattr(causes[-1], "strerror", None)
    if isinstance(error, requests.TooManyRedirects):
        words = "it redirects without end"
    return InputError(f"cannot open {address.name}: {words or 'it is malformed, or the server gave no HTTP answer'}")
