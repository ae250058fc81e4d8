"""A proxy on loopback that can lose requests, lose answers, or answer by itself."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOSE_REQUEST, LOSE_ANSWER = "lose the request", "lose the answer"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self)
        verdict = self.server.rule(self)
        if verdict in (None, LOSE_ANSWER):
            with closing(HTTPConnection(self.server.goal)) as upstream:
                upstream.request("POST", self.path, self.body, dict(self.headers))
                answer = upstream.getresponse()
                wanted = "Content-Type", "WWW-Authenticate"
                headers = {name: answer.headers[name] for name in wanted if name in answer.headers}
                verdict = verdict or (answer.status, headers, answer.read())
        if isinstance(verdict, tuple):
            status, headers, content = verdict
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def proxy_to(url):
    """Yield a proxy. Its `rule` returns None to pass a request on, a loss, or an answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.goal, proxy.url = urlsplit(url).netloc, f"http://127.0.0.1:{proxy.server_port}"
        proxy.requests, proxy.rule = [], lambda request: None
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
