"""Times each feature at its size and at ten times that. The web editor is timed too, if it is built.

python -m benchmarks.features [SEED]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import causaldiagrams as cd
from benchmarks.features.inputs import FEATURES, MAIN
from benchmarks.table import best_times, print_row, seconds

WEB = Path(__file__).parents[2] / "editors" / "web"


def in_python(feature, folder):
    def work():
        assert feature.call(cd.load(folder / MAIN)), feature.name

    return work


def as_command(feature, folder):
    verb, *rest = feature.command

    def work():
        done = subprocess.run(
            [sys.executable, "-m", "causaldiagrams", verb, folder / MAIN, *rest], capture_output=True
        )
        assert done.returncode == feature.status, done.stderr

    return work


def in_browser(folders):
    if not (WEB / "dist").is_dir():
        return []
    script = Path(__file__).with_name("web.mts")
    done = subprocess.run(["npx", "tsx", script, *folders], cwd=WEB, stdout=subprocess.PIPE, check=True)
    return [float(line) for line in done.stdout.split()]


def main(seed):
    print_row(["Feature", "Python", "Command", "Web editor"])
    print_row(["---", *["---:"] * 3])
    for feature in FEATURES:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, str(size)) for size in (feature.size, 10 * feature.size)]
            for folder in folders:
                folder.mkdir()
                for name, text in feature.written(int(folder.name), seed).items():
                    (folder / name).write_text(text, encoding="utf-8")
            ways = (partial(way, feature) for way in (in_python, as_command))
            times = [
                *(best_times([(way, folder) for folder in folders]) for way in ways),
                in_browser(folders),
            ]
        print_row(
            [feature.name.format(f"{feature.size:,}"), *(", ".join(map(seconds, two)) for two in times)]
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 0)
