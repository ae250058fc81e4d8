"""Start `kmgraph serve` as a user would."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager


@contextmanager
def started(command, **settings):
    """Yield the URL that a serving command announces."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **settings) as server:
        try:
            line = server.stderr.readline()
            found = re.search(r"http://\S+/", line)
            assert found, line + server.stderr.read()
            threading.Thread(target=sys.stderr.writelines, args=[server.stderr]).start()
            yield found[0]
        finally:
            server.terminate()
            server.wait()


def serving(base, *options, **settings):
    command = [sys.executable, "-m", "kmgraph", "--base", base.directory, "serve", "--port", "0"]
    return started([*command, *options], **settings)
