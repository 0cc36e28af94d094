"""A tile server on the loopback address: the only one that tests and benchmarks ever ask."""

import io
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from PIL import Image, ImageDraw


class TileServer(ThreadingHTTPServer):
    """`requests` holds each one's path and User-Agent. `status`, `headers`, `body` and `hangs_up` set the answers."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/{{z}}/{{x}}/{{y}}.png"
        self.requests, self.status, self.headers, self.body = [], 200, {}, None
        self.hangs_up = False

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The window hangs up on tiles that have gone out of sight."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        if self.server.hangs_up:
            return
        body = self.server.body or _tile(self.path)
        self.send_response(self.server.status)
        for name, value in {"Content-Length": len(body), **self.server.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _tile(path):
    picture, file = Image.new("RGB", (256, 256), "#c8c8c8"), io.BytesIO()
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, 256, 256), outline="#505050")
    pen.text((6, 4), path, "#000000")
    picture.save(file, "PNG")
    return file.getvalue()
