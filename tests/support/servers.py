"""HTTP and RTSP servers on the loopback address, which stand in for cameras."""

import base64
import io
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from http.client import parse_headers
from http.server import BaseHTTPRequestHandler
from urllib.parse import quote

import cv2

from vot_trackers.footage.ffmpeg import av

USER, PASSWORD = "admin", "s3/cr@t#x"
CHUNKED, MULTIPART = {"Transfer-Encoding": "chunked"}, {"Content-Type": "multipart/x-mixed-replace; boundary=cut"}
_LOGIN = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def handle_error(self, *_):
        """Clients hang up when they like."""


@contextmanager
def serving(handler, protocol):
    with _Server(("127.0.0.1", 0), handler) as server:
        server.over = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{protocol}://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{server.server_address[1]}/live"
        finally:
            server.over.set()
            server.shutdown()


def http(chunks, headers, stall=False, drop=False):
    """Sends the chunks to a client that logs in, then ends, falls silent or drops the connection. It cannot seek.

    `chunks` may be a function that gives those of each connection, or None while the server is unavailable.
    """

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            self.close_connection = True
            if self.headers["Authorization"] != _LOGIN:
                return self.begin(401, {"WWW-Authenticate": 'Basic realm="camera"'})
            if (body := chunks() if callable(chunks) else chunks) is None:
                return self.begin(503, {})
            self.begin(200, headers)
            chunked = headers.get("Transfer-Encoding") == "chunked"
            for chunk in body:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk) if chunked else chunk)
            if stall:
                self.server.over.wait()
            if chunked and not drop:
                self.wfile.write(b"0\r\n\r\n")

        def begin(self, status, fields):
            self.send_response(status)
            for name, value in {**fields, "Connection": "close"}.items():
                self.send_header(name, value)
            self.end_headers()

        def log_message(self, *_):
            pass

    return serving(Handler, "http")


def mjpeg(frames, stall=False, drop=False):
    """`frames` may be a function, as for `http`."""

    def parts(frames):
        for frame in frames:
            image = cv2.imencode(".jpg", frame)[1].tobytes()
            yield b"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(image), image)
        if not (stall or drop):
            yield b"--cut--\r\n"

    def connection():
        return None if (shown := frames() if callable(frames) else frames) is None else parts(shown)

    return http(connection, MULTIPART, stall)


def paced(frames, fps):
    for frame in frames:
        yield frame
        time.sleep(1 / fps)


def rtsp(frames, stall=False, drop=False, seconds=1):
    """H.264 at a nominal 25 frames a second, interleaved in the RTSP connection. `frames` is as for `mjpeg`.

    Unless it stalls or drops the connection, it is a recording that claims to last these `seconds`.
    """
    span = "" if stall or drop else f"a=range:npt=0-{seconds}\r\n"
    description = f"v=0\r\ns=camera\r\n{span}m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
    answers = {
        "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(description)}\r\n\r\n{description}",
        "SETUP": "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\nSession: 1\r\n\r\n",
    }

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            while line := self.rfile.readline().decode():
                method, headers = line.split()[0], parse_headers(self.rfile)
                status, rest = "200 OK", answers.get(method, "\r\n")
                if headers["Authorization"] != _LOGIN:
                    status, rest = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n\r\n'
                self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n{rest}".encode())
                if method == "PLAY":
                    with suppress(OSError):
                        if (shown := frames() if callable(frames) else frames) is not None:
                            _send_rtp(shown, self.wfile)
                    if stall:
                        self.server.over.wait()
                    return

    return serving(Handler, "rtsp")


def _send_rtp(frames, connection):
    class Channel(io.RawIOBase):
        def writable(self):
            return True

        def write(self, packet):
            connection.write(b"$%c%s%s" % (200 <= packet[1] <= 204, len(packet).to_bytes(2, "big"), packet))
            return len(packet)

    with av.open(Channel(), "w", "rtp", buffer_size=1400) as container:
        stream = container.add_stream("libx264", 25, {"tune": "zerolatency", "crf": "12", "threads": "1"})
        for number, frame in enumerate(frames):
            if not number:
                stream.codec_context.height, stream.codec_context.width = frame.shape
            picture = av.VideoFrame.from_ndarray(frame, "gray")
            picture.pts = number
            container.mux(stream.encode(picture))
