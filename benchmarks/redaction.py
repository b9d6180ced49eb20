"""Shows that redaction takes linear time: `python benchmarks/redaction.py [MEGABYTES]`.

Growth is the time per byte at full size over that at a tenth of it: 1 is linear, 10 quadratic.
Cost compares each shape with a JSON round trip of ordinary records in the same run.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from functools import partial

from pilothouse.redaction import PrivateValues, Redactor

RECORD = {"id": 7, "name": "Ada Lovelace", "tags": ["a", "b"], "url": "https://shop.test/p?page=2"}
NOTE = "Please call the customer and tell her that the parcel went to the old address by mistake"
SHAPES = {
    "prose": "The quick brown fox uses a bearer token, as in Basic usage.\n",
    "JSON records": json.dumps(RECORD) + ",",
    "JSON with secrets": json.dumps({**RECORD, "token": "abc123"}) + ",",
    "letters": "a",
    "digits": "4",
    "spaces": " ",
    "quotes": '"',
    "backslashes": "\\",
    "percent signs": "%25",
    "a=a=a=": "a=",
    "a=b&a=b&": "a=b&",
    "?a=?a=": "?a=",
    "http://": "http://",
    "short URLs": "http://a ",
    "token=token=": "token=",
    "token:token:": "token:",
    "open containers": '"auth":{',
    "open brackets": "?key=([",
    "Bearer Bearer": "Bearer ",
    "encoded pairs": "a=%3D",
    "key=key=": "key=",
    "pass=pass=": "pass=1 ",
    "?code=?code=": "?code=",
    "open lists": '"token":["a",',
    "eyJeyJ": "eyJ",
    "JWT heads": "eyJhbGciOiJIUzI1NiJ9.a.",
    "token prefixes": "-sk-SG.ghp_",
    "key headings": "PRIVATE KEY-----",
    "base64 words": "QUJDREVGR0hJSktMTU5PUFFSU1RVVldY ",
    "near misses": "correct horse batter",
    "starts of a note": "Please call the ",
    "a note cut short": NOTE[:-9] + "… ",
}
MAX_GROWTH = 3


def processor_time() -> float:
    """So that a busy machine does not count. A long text is masked in a child process."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    start = processor_time()
    for _ in range(repeats):
        work()
    return (processor_time() - start) / repeats


def round_trip(text: str) -> str:
    return json.dumps(json.loads(text))


def after_a_sign_in() -> Redactor:
    private = PrivateValues()
    for name, value in (("password", "correct horse battery"), ("otp", "482913")):
        for length in range(1, len(value) + 1):
            private.add(value[:length], [name])
    private.add(NOTE, ["note"])
    return Redactor(private)


def main() -> int:
    size = int(float(sys.argv[1] if len(sys.argv) > 1 else 5) * 1e6)
    redactor = after_a_sign_in()
    reply = json.dumps(RECORD)
    redactor.text(reply)
    small = seconds(partial(round_trip, reply), 5000)
    for name, subject in (("no private values", Redactor()), ("after a sign-in", redactor)):
        took = seconds(partial(subject.text, reply), 5000)
        print(f"{len(reply)}-byte reply, {name}: {took * 1e6:.0f} µs, cost {took / small:.1f}")

    baseline = seconds(partial(round_trip, json.dumps([RECORD] * (size // len(reply)))))
    print(f"\n{'shape':<20}{'seconds':>8}{'cost':>8}{'growth':>8}")
    worst = 0.0
    for name, unit in SHAPES.items():
        tenth, full = (
            # The leading `=` keeps any shape from skipping the rules that need one.
            seconds(partial(redactor.text, "= " + unit * (length // len(unit))))
            for length in (size // 10, size)
        )
        growth = full / tenth / 10
        worst = max(worst, growth)
        print(f"{name:<20}{full:>8.2f}{full / baseline:>8.1f}{growth:>8.2f}", flush=True)
    return int(worst > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
