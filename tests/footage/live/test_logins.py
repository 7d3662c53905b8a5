"""A password goes to the host that it is meant for, and is never shown. Only loopback servers are contacted."""

import hashlib
from http.server import BaseHTTPRequestHandler
from urllib.parse import quote, urlsplit

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from requests.utils import parse_dict_header

from tests.support import servers
from tests.support.footage import film
from vot_trackers import InputError, open_frames
from vot_trackers.cli import main
from vot_trackers.footage.live.addresses import parse_address, redacted

RAW = "96x72:uint8"


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("http://me:pw@camera/video", ("http://camera/video", "me", "pw")),
        ("RTSP://me@work:p@w:1@camera:554/a?b=c", ("rtsp://camera:554/a?b=c", "me@work", "p@w:1")),
        ("http://me:%2F%3F%23@[::1]:80/v?user=me%40a.org", ("http://[::1]:80/v?user=me%40a.org", "me", "/?#")),
        ("http://camera:8080/video?user=me@a.org", ("http://camera:8080/video?user=me@a.org", "", "")),
        ("http://camera/night@2x.mp4", ("http://camera/night@2x.mp4", "", "")),
        ("http://127.0.0.1:8080/night@2x.mp4", ("http://127.0.0.1:8080/night@2x.mp4", "", "")),
    ],
)
def test_a_url_is_parted_from_its_login(url, parts):
    assert parse_address(url)[:3] == parts


@pytest.mark.parametrize(
    "url",
    [
        *("http://me:hunter2@camera/video?user=me@a.org", "rtsp://me:hunter2@camera/a@b", "http://me:hun#ter2@camera"),
        *("http://me:hun/ter2@camera/", "http://me:12/hunter2@camera", "http://me:12?hunter2@camera/"),
        *("http://me:hun@ter2/x@camera", "rtsp://me:[hunter2@camera", "http://work/me:hunter2@camera"),
    ],
)
def test_a_url_with_two_possible_hosts_is_refused(url):
    with pytest.raises(InputError, match="Percent-encode") as error:
        parse_address(url)
    assert "hun" not in str(error.value) and "ter2" not in str(error.value)


@given(st.text("a1@:/?#[]\\%= ", min_size=1, max_size=8))
def test_any_password_reaches_the_right_host_or_none(password):
    assert parse_address(f"http://me:{quote(password, safe='')}@camera/v")[:3] == ("http://camera/v", "me", password)
    typed = f"http://me:{password}@camera/v"
    assert redacted(typed) == "http://***@camera/v"
    try:
        address = parse_address(typed)
    except InputError:
        return
    assert urlsplit(address.url).hostname == "camera" and repr(address) == "http://***@camera/v"


@pytest.mark.parametrize(
    "text",
    [
        *("rtsp://me:hunter2@cam/1", "rtps://me:hun@ter2/x@cam", "rtsp:/me:hunter2@cam", "rtsp//me:hunter2@cam"),
        *("http://cam/v.cgi?usr=me&pwd=hunter2", "rtsp://cam/user=me&password=hunter2&c=1", "http://hunter2@cam"),
        *("bad: 3 4 rtsp://:hunter2@cam", "me:hunter2@cam/live", "me:hun/ter2@cam", "//me:hunter2@cam"),
        *("rtsp:me:hunter2@cam", "invalid choice: 'me:hun ter2@cam'", "--x=me:hunter2@cam", "rtsp;//me:hunter2@cam"),
        *("me:/hunter2@cam", "http:\\\\me:hunter2@cam", "://me:hunter2@cam"),
    ],
)
def test_a_password_is_hidden_wherever_people_put_it(text):
    assert "hun" not in redacted(text) and "ter2" not in redacted(text) and "cam" in redacted(text)


def test_a_secret_with_an_at_sign_is_hidden_whole():
    assert redacted("http://cam:80/v?pwd=hun@ter2&a=1") == "http://***&a=1"


def test_a_path_is_shown_whole():
    for text in ("/data/12:30/night@2x.mp4", "night@2x.mp4", "error: night@2x.mp4"):
        assert redacted(text) == text


@pytest.mark.parametrize("text", ["me:hunter2@camera/live", f"me:hunter2{'x' * 300}@camera"])
def test_a_url_without_its_scheme_is_explained_without_its_password(text):
    with pytest.raises(InputError, match=r"^\*\*\*@camera.* must begin with rtsp://"):
        open_frames(text)


def server(answer):
    """`answer` turns a request's headers into a status and headers; 200 comes with a film."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers = answer(self.headers)
            body = film(3).tobytes() * (status == 200)
            self.send_response(status)
            for header in [*headers, ("Content-Length", len(body))]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    return servers.serving(Handler, "http")


SHA, MD5 = 'Digest realm="a, b", nonce="1", qop="auth", algorithm=SHA-256', 'Digest realm="a, b", nonce="2", qop="auth"'


@pytest.mark.parametrize(
    ("offers", "algorithm"),
    [
        ([SHA], "sha256"),
        ([SHA, MD5], "sha256"),
        ([f'Basic realm="a", {MD5}, {SHA}'], "sha256"),
        ([SHA.replace("256", "512-256"), "Negotiate", MD5], "md5"),
    ],
)
def test_digest_is_answered_with_the_strongest_algorithm(offers, algorithm):
    def digest(*words):
        return hashlib.new(algorithm, ":".join(words).encode()).hexdigest()

    def answer(headers):
        kind, _, rest = headers.get("Authorization", "").partition(" ")
        if kind == "Digest":
            given = parse_dict_header(rest)
            secret, nonce = digest(servers.USER, "a, b", servers.PASSWORD), "1" if algorithm == "sha256" else "2"
            if given["response"] == digest(secret, nonce, given["nc"], given["cnonce"], "auth", digest("GET", "/live")):
                return 200, []
        return 401, [("WWW-Authenticate", offer) for offer in offers]

    with server(answer) as url:
        np.testing.assert_array_equal(list(open_frames(url, RAW)), film(3))


@pytest.mark.parametrize("challenge", ['Basic realm="a"', MD5])
@pytest.mark.parametrize("asks_first", [False, True])
def test_a_server_that_we_are_redirected_to_gets_no_login(challenge, asks_first):
    logins, demand = [], (401, [("WWW-Authenticate", challenge)])

    def other(headers):
        logins.append(headers["Authorization"])
        return demand

    with server(other) as elsewhere:
        moved = 302, [("Location", parse_address(elsewhere).url)]
        with (
            server(lambda headers: demand if asks_first and not headers["Authorization"] else moved) as url,
            pytest.raises(InputError, match="401"),
        ):
            open_frames(url, RAW)
    assert logins == [None]


def test_a_mistyped_url_among_several_sources_hides_its_password(tmp_path, capsys, caplog):
    sources = "me:secret@camera", "me:secret@other/live"
    assert main(["track", *sources, "--box", "1,1,8,8", "--tracker", "MOSSE", "--out", str(tmp_path)]) == 1
    shown = capsys.readouterr().err + caplog.text
    assert "***@other/live" in shown and "secret" not in shown
