import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def files_under(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def test_the_wheel_is_whole_and_runs_outside_the_checkout(new_hub, site, tmp_path):
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
    subprocess.run([*pip, "--no-build-isolation", "--target", target, ROOT], check=True)
    for folder in ("core", "tui", "themes"):
        assert files_under(ROOT / folder) <= files_under(target)

    rows = [["open", site.page("<input>")], ["fill", "input", "a"], ["skills", "path"]]
    done = new_hub.cli("batch", input=json.dumps(rows), env={"PYTHONPATH": str(target)}, cwd="/")
    assert done.returncode == 0 and str(target) in done.stdout, done
