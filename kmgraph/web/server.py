"""Run the application on a production WSGI server."""

import ctypes
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from flask import Flask
from waitress.server import create_server

from kmgraph.errors import InputError, KmgraphError
from kmgraph.knowledge_base import KnowledgeBase
from kmgraph.web.app import create_app
from kmgraph.web.pages.classes import runs
from kmgraph.web.settings import Settings, is_loopback

_M_ARENA_MAX = -8


def serve(
    base: KnowledgeBase,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], None] = print,
    **options: Any,
) -> None:
    """Serve a base until interrupted. `options` are the fields of `Settings`.

    `ready` is called with the URL once the port is open.
    """
    settings = Settings(**options)
    if not is_loopback(host):
        settings.require_token(f"{host} is not a loopback address. There")
    app = create_app(base, settings)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from error
    with suppress(AttributeError):  # Or else glibc keeps what each of the threads has freed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)
    public = urlsplit(settings.public_url or "http:")
    server = create_server(
        app,
        sockets=[listener],
        threads=48,
        connection_limit=500,
        asyncore_use_poll=True,
        ident="kmgraph",
        url_scheme=public.scheme,
        url_prefix=public.path,
        max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
        clear_untrusted_proxy_headers=False,
    )
    threading.Thread(target=_warm_up, args=[app, base], daemon=True).start()
    name = f"[{host}]" if ":" in host else host
    ready(f"http://{name}:{listener.getsockname()[1]}/")
    server.run()


def _warm_up(app: Flask, base: KnowledgeBase) -> None:
    """Read the arrays and find the classes before the first visitor needs them."""
    with suppress(KmgraphError):
        runs(app).status(base.snapshot())
