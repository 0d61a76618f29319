"""Saying what to install when Qt cannot start. Left to itself, it aborts with a message about plugins."""

import ctypes
import importlib
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

from mimica.util.errors import MimicError

# Debian's names, where they do not follow from the library's.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libgobject-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}
_PLUGINS = {"xcb": "libqxcb.so", "offscreen": "libqoffscreen.so"}


def package_of(library: str) -> str:
    """Debian names a library's package after the library and its version."""
    name, _, version = library.lower().partition(".so.")
    return _PACKAGES.get(library, f"{name}{'-' if name[-1].isdigit() else ''}{version}")


def configure_qt() -> None:
    if sys.platform == "win32":
        # Otherwise AltGr counts as Ctrl+Alt, and typing € or ą runs a command.
        os.environ.setdefault("QT_QPA_PLATFORM", "windows:altgr")
        # Off the screen, as for a screenshot, Qt finds no fonts by itself.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))


def require_qt() -> None:
    configure_qt()
    is_linux = sys.platform == "linux"
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    spec = importlib.util.find_spec("PySide6")
    qt = Path(spec.origin).parent / "Qt" if spec and spec.origin else Path()
    plugin = qt / "plugins" / "platforms" / _PLUGINS.get(platform, "")
    try:
        importlib.import_module("PySide6.QtWidgets")
        if is_linux and plugin.is_file():
            ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        raise MimicError(_advice(str(error), plugin)) from None
    if is_linux and platform == "xcb" and not os.environ.get("DISPLAY"):
        raise MimicError(
            "There is no display to open the window on. Run it from a desktop, or add --screenshot FILE.png to "
            "save a picture of it. The `mimica` command needs no display."
        )


def _advice(error: str, plugin: Path) -> str:
    missing = re.findall(r"(lib[\w.+-]+\.so\.\d+): cannot open shared object", error)
    if not missing:
        return f"Qt cannot start: {error}. Reinstall the PySide6-Essentials package."
    # The loader names only the first that is missing, and ldd names the rest.
    try:
        listed = subprocess.run(["ldd", str(plugin)], capture_output=True, text=True, check=False).stdout
    except OSError:
        listed = ""
    missing = list(dict.fromkeys(missing + re.findall(r"(lib[\w.+-]+\.so\.\d+) => not found", listed)))
    packages = " ".join(dict.fromkeys(map(package_of, missing)))
    return (
        f"Qt needs system libraries that are not installed: {', '.join(missing)}.\n"
        f"On Debian or Ubuntu, run: sudo apt install {packages}\n"
        f"On Fedora, run: sudo dnf install {' '.join(repr(f'{name}()(64bit)') for name in missing)}"
    )


if __name__ == "__main__":
    try:
        require_qt()
    except MimicError as problem:
        sys.exit(str(problem))
