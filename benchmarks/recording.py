"""Records a full-screen animation at 30 fps, and says what came of it.

python benchmarks/recording.py [SECONDS [FLAG...]], where each flag goes to `record start`
"""

import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from pilothouse.base.home import Home
from pilothouse.cli.stop import stop_hub
from pilothouse.protocol.client import one_call

ANIMATION = """<body style="margin:0;overflow:hidden"><canvas id=c width=1280 height=720></canvas>
<script>
const pen = c.getContext("2d");
(function draw(time) {
  for (let x = 0; x < 32; x++) for (let y = 0; y < 18; y++) {
    pen.fillStyle = `hsl(${x * 11 + y * 17 + time / 4} 80% ${50 + 25 * Math.sin(x + time / 200)}%)`;
    pen.fillRect(x * 40, y * 40, 40, 40);
  }
  pen.fillStyle = "black";
  pen.font = "200px sans-serif";
  pen.fillText(Math.round(time), (time / 3) % 900, 420);
  requestAnimationFrame(draw);
})(0)</script>"""
COLUMNS = "format  wall s  video s  pictures/s  spool MB  stop s  file MB  slowest call ms"


def measure(home, path, seconds, flags):
    def call(*args):
        reply = one_call.call(
            home, {"args": args, "timeoutMs": 600_000}, "benchmark", lambda _: None
        )
        if not reply["success"]:
            sys.exit(reply["text"])
        return reply["data"]

    call("record", "start", str(path), f"data:text/html,{quote(ANIMATION)}", *flags)
    began, slowest = time.monotonic(), 0.0
    while (asked := time.monotonic()) < began + seconds:
        call("get", "title")
        slowest = max(slowest, time.monotonic() - asked)
        time.sleep(0.25)
    spool = sum(each.stat().st_size for each in Path(home.state_folder).rglob("*.spool"))
    ended = time.monotonic()
    receipt = call("record", "stop")
    video = receipt["durationMs"] / 1000
    print(
        f"{path.suffix[1:]:6}{ended - began:8.1f}{video:9.1f}"
        f"{receipt['writtenFrames'] / video:12.1f}{spool / 1e6:10.0f}"
        f"{time.monotonic() - ended:8.1f}{receipt['sizeBytes'] / 1e6:9.1f}{slowest * 1000:17.0f}"
    )
    call("close")


def main(seconds="20", *flags):
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        home.prepare()
        Path(home.config_file).write_text('[policy]\npreset = "open"\n')
        print(COLUMNS)
        try:
            for name in ("animation.mp4", "animation.webm"):
                measure(home, Path(folder, name), float(seconds), flags)
        finally:
            stop_hub(home)


if __name__ == "__main__":
    main(*sys.argv[1:])
