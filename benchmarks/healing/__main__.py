import sys
from pathlib import Path

# Run as a folder, this file has no package to import from.
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from healing.cli import main

sys.exit(main())
