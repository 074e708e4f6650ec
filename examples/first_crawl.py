"""Serve the site beside this file on loopback, and crawl it into crawls/example."""

import shlex
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITE = Path(__file__).parent / "site"
FORMATS = "json,jsonl,csv,markdown,text,html,urls"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    # The default of 5 is fewer connections than a crawl opens at once.
    request_queue_size = 64


def main() -> int:
    with Server(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        command = ["crawlerproj", "crawl", url, "--formats", FORMATS]
        command += ["--out", "crawls/example", "--fresh"]
        print("$", shlex.join(command), flush=True)
        # Through this interpreter, so that its environment need not be activated.
        # -P, or a clone's source folder would shadow the installed package.
        status = subprocess.call([sys.executable, "-P", "-m", *command])
        server.shutdown()
    return status


if __name__ == "__main__":
    sys.exit(main())
