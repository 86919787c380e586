"""Installs the peers if need be, and times every job whose name or area has one of the words.

python -m benchmarks [WORD ...]
"""

import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

FOLDER = Path(__file__).parent
NEEDED = ("causaldiagrams", "chyp", "discopy", "dowhy", "pgmpy", "pyagrum", "pygls", "y0")


def environment_with_peers():
    home = FOLDER / ".venv"
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (home / "ready").exists():
        venv.create(home, with_pip=True, clear=True)
        install = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run(
            [*install, "-e", f"{FOLDER.parent}[lsp]", "-r", FOLDER / "requirements.txt"], check=True
        )
        subprocess.run([*install, "--no-deps", "chyp==0.5.2"], check=True)
        (home / "ready").touch()
    return python


if __name__ == "__main__":
    python = sys.executable if all(map(find_spec, NEEDED)) else environment_with_peers()
    sys.exit(subprocess.run([python, "-m", "benchmarks.table", *sys.argv[1:]], cwd=FOLDER.parent).returncode)
