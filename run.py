"""Set Mimic up in .venv and open its window.

python run.py [SOURCE] [OPTIONS]    the window; the arguments go to mimic-gui
python run.py test [OPTIONS]        the tests, on every core; the arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def pip(extras: str) -> int:
    command = [PYTHON, "-m", "pip", "install", "--quiet", "-e", f".{extras}"]
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr)


def install(extras: str, is_optional: bool = False) -> None:
    """Does nothing unless the project's requirements, or its place, have changed."""
    stamp = VENV / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted and os.path.exists(PYTHON):
        return
    print("Installing Mimic in .venv. This takes a minute or two, once.", file=sys.stderr)
    is_usable = os.path.exists(PYTHON) and any(VENV.glob("installed*"))
    if not is_usable and subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, run: sudo apt install python3-venv")
    failed = pip(extras)
    if failed and is_optional:
        print("Trying again without the Gymnasium games.", file=sys.stderr)
        failed = pip("")
    if failed:
        sys.exit("The install failed, for the reason above. Check the network, and run this again.")
    stamp.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Mimic needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] != ["test"]:
        install("[gym]", is_optional=True)
        return subprocess.call([PYTHON, "-P", "-m", "mimic_gui.app", *arguments])
    install("[test]")
    headless = dict(os.environ, QT_QPA_PLATFORM="offscreen")
    missing_library = subprocess.call([PYTHON, "-m", "mimic_gui.system"], cwd=ROOT, env=headless)
    # The slow tests lie together, and dealt out in advance they would all fall to one worker.
    # One worker more than there are cores uses the time that the others spend waiting for a host.
    parallel = ["--numprocesses", str((os.cpu_count() or 1) + 1), "--dist", "worksteal"]
    pytest = [PYTHON, "-m", "pytest", *parallel, *arguments[1:]]
    return missing_library or subprocess.call(pytest, cwd=ROOT, env=headless)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
