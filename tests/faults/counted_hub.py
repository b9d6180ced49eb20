"""A real hub that prints which kinds of object it holds, for each line that it is sent."""

import gc
import json
import sys
import threading

from pilothouse.cli.main import main


def answer():
    for _ in sys.stdin:
        gc.collect()
        print(json.dumps(sorted({type(each).__name__ for each in gc.get_objects()})), flush=True)


if __name__ == "__main__":
    threading.Thread(target=answer, daemon=True).start()
    sys.argv[1:] = ["serve"]
    sys.exit(main())
