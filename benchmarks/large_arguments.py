"""How much one caller's huge argument slows another: `python benchmarks/large_arguments.py`.

The other caller reads its page's title again and again. Each ratio compares its calls while the
argument is handled with its calls on the same hub at rest.
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

from pilothouse.base.home import Home
from pilothouse.cli.stop import stop_hub
from pilothouse.protocol.client import one_call as client

SIZE = 2_000_000
PAGE = "data:text/html,<title>Bench</title><input><p>Words"
FEWEST_CALLS = 30  # for a median, even if the argument is refused sooner
MAX_SLOWDOWN = 3  # of the median


def shapes() -> dict[str, list[str]]:
    prose, pairs = ("The quick brown fox. " * SIZE)[:SIZE], ("a=%3D" * SIZE)[:SIZE]
    return {
        "prose": ["get", "attr", "p", prose],
        "encoded pairs": ["get", "attr", "p", pairs],
        "1 MB of pairs": ["get", "attr", "p", pairs[: SIZE // 2]],
        "text to fill": ["fill", "input", prose],
        "refused value": ["set", "viewport", pairs, "1"],
        "refused selector": ["click", pairs],
        "batch row": ["batch", f"get attr p '{pairs}'"],
        "200 batch rows": ["batch", *(f"get attr p {n}{pairs[: SIZE // 200]}" for n in range(200))],
        "many words": ["ask", *["word"] * (SIZE // 8)],
        "URL": ["open", f"data:text/html,<!--{prose[:-50]}"],
    }


def call(root: str, agent: str, args: list[str]) -> float:
    began = time.perf_counter()
    client.call(Home(root), {"args": args}, agent, lambda _: None)
    return time.perf_counter() - began


def titles(root: str, sending: Future[float] | None = None) -> list[float]:
    times: list[float] = []
    while len(times) < FEWEST_CALLS or (sending and not sending.done()):
        times.append(call(root, "other", ["get", "title"]))
    return times


def measure(root: str) -> bool:
    for agent in ("other", "sender"):
        call(root, agent, ["open", PAGE])
    level = True
    print(f"{'':18}{'its call':>10}{'median':>9}{'mean':>8}{'longest':>11}")
    with ProcessPoolExecutor(1) as sender:
        for name, args in shapes().items():
            rest = titles(root)
            sending = sender.submit(call, root, "sender", args)
            busy = titles(root, sending)
            median = statistics.median(busy) / statistics.median(rest)
            mean = statistics.mean(busy) / statistics.mean(rest)
            level &= median <= MAX_SLOWDOWN
            longest = max(busy) * 1000
            print(f"{name:18}{sending.result():8.2f} s{median:8.1f}x{mean:7.1f}x{longest:8.0f} ms")
    return level


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="pilothouse-bench-") as root:
        home = Home(root)
        home.prepare()
        Path(home.config_file).write_text('[policy]\npreset = "open"\n')
        try:
            return 0 if measure(root) else 1
        finally:
            stop_hub(home)


if __name__ == "__main__":
    sys.exit(main())
