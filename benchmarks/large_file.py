"""Save one large file, and compare the memory with that of a crawl which leaves it alone.

The file takes longer to arrive than `timeout`. Exits with 1 if it is lost or the bar is missed.
"""

import argparse
import contextlib
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import crawlerproj_command, measure

BAR_MIB = 50
MEGABYTE = bytes(10**6)
HOME = b'<title>Films</title><h1>Films</h1><p>Here is <a href="/film.mp4">the film</a>.</p>'


def handler_for(megabytes: int) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            is_film = self.path == "/film.mp4"
            self.send_response(200)
            self.send_header("Content-Type", "video/mp4" if is_film else "text/html")
            self.end_headers()
            with contextlib.suppress(OSError):
                for part in [MEGABYTE] * megabytes if is_film else [HOME]:
                    self.wfile.write(part)
                    time.sleep(2 / megabytes)

        def log_message(self, format: str, *args: object) -> None:
            pass

    return Handler


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler_for(megabytes))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    options = ["--download", "video/*", "--max-bytes", f"{megabytes}MB", "--timeout", "1"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = measure(crawlerproj_command(url, folder / "plain", 8), folder)
        saving = measure([*crawlerproj_command(url, folder / "saving", 8), *options], folder)
        saved = sum(file.stat().st_size for file in folder.glob("saving/files/*/*"))
    print(f"plain crawl: {plain.peak_mib:.1f} MiB, {plain.seconds:.1f} s")
    print(f"saving {saved:,} bytes: {saving.peak_mib:.1f} MiB, {saving.seconds:.1f} s")
    return int(saved != megabytes * len(MEGABYTE) or saving.peak_mib - plain.peak_mib >= BAR_MIB)


if __name__ == "__main__":
    sys.exit(main())
