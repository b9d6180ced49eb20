import sys
from pathlib import Path

# Run as a folder, this file can import neither its own package nor the tests' harness.
BENCHMARKS = Path(__file__).resolve().parent.parent
sys.path[:1] = [str(BENCHMARKS), str(BENCHMARKS.parent)]

from commits.cli import main  # noqa: E402

sys.exit(main())
