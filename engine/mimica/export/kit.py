"""Putting the files that a game needs into its project: the Godot add-on, the Unity package or plain source files."""

import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from mimica.data.wording import count, listing
from mimica.samples import clients_folder, python_client
from mimica.util.errors import MimicError
from mimica.util.files import atomic_write

Engine = Literal["godot", "unity", "dotnet", "godot3", "python"]

TITLES: dict[Engine, str] = {
    "godot": "the Godot 4 add-on",
    "unity": "the Unity package",
    "dotnet": "the C# files",
    "godot3": "the Godot 3 scripts",
    "python": "the Python client",
}
NEXT_STEPS: dict[Engine, str] = {
    "godot": "Add a MimicController node to your scene.",
    "unity": "Add the Mimic Behaviour component to a GameObject.",
    "dotnet": "Build them with your game, and make a Mimic.MimicController.",
    "godot3": "Use mimic_godot3.gd while Mimic is attached, and mimic_companion_godot3.gd in a release.",
    "python": "Import Client from it.",
}
BACKUP = "~"
"""Ends the name of a replaced file's copy. Godot, Unity and .NET all leave such a file alone."""
OTHER_CLIENT = "mimic_client.py"


class Kit(NamedTuple):
    """What was written, and where."""

    engine: Engine
    folder: Path
    files: list[Path]
    warnings: list[str]

    @property
    def sentence(self) -> str:
        return f"Wrote {TITLES[self.engine]} to {self.folder}. {NEXT_STEPS[self.engine]}"


def engine_of(project: Path) -> Engine:
    """The engine of the game project in a folder."""
    if (project / "project.godot").is_file():
        return "godot3" if _is_godot_3(project) else "godot"
    if _is_unity(project):
        return "unity"
    if any(project.glob("*.csproj")):
        return "dotnet"
    if any(project.glob("*.py")):
        return "python"
    raise MimicError(
        f"{project} does not look like a game's project. Choose the folder that holds project.godot, "
        "Unity's Assets folder, a .csproj file or the game's Python files."
    )


def write_kit(engine: Engine, target: Path) -> Kit:
    """Write an engine's files into a project or any other folder. A file that would change is first copied aside."""
    if target.exists() and not target.is_dir():
        raise MimicError(f"{target} is a file. Name the folder of your game's project.")
    engine = "godot3" if engine == "godot" and _is_godot_3(target) else engine
    folder, written, replaced = _place(engine, target), [], []
    sources, warnings = _sources(engine), []
    if engine == "python" and _is_games_own(folder / python_client().name):
        sources = {Path(OTHER_CLIENT): python_client()}
        warnings.append(f"The game has a {python_client().name} of its own, so Mimic's is called {OTHER_CLIENT}.")
    for name, source in sources.items():
        written.append(path := folder / name)
        new, old = source.read_bytes(), path.read_bytes() if path.is_file() else None
        if old is not None and old.splitlines() == new.splitlines():
            continue
        if old is not None:
            _write(_backup_of(path), old)
            replaced.append(name.as_posix())
        _write(path, new)
    warnings += _clashes(engine, target, written)
    if replaced:
        kept = f"The old text is beside each, with {BACKUP} after its name."
        warnings.append(f"It replaced {count(len(replaced), 'file')}: {listing(replaced, most=3)}. {kept}")
    return Kit(engine, folder, written, warnings)


def _is_games_own(client: Path) -> bool:
    return client.is_file() and b"The game's side of Mimic" not in client.read_bytes()


def _backup_of(path: Path) -> Path:
    """A name that is free, since an earlier update's copy may be all that is left of someone's edits."""
    endings = itertools.chain([BACKUP], (f".{number}{BACKUP}" for number in itertools.count(2)))
    return next(copy for ending in endings if not (copy := path.with_name(path.name + ending)).exists())


def _sources(engine: Engine) -> dict[Path, Path]:
    """The files to copy, by their paths inside the folder that they go in."""
    folder, pattern = {
        "godot": (clients_folder() / "godot/addons/mimic", "**/*"),
        "unity": (clients_folder() / "unity", "**/*"),
        "dotnet": (clients_folder() / "unity/Runtime", "*.cs"),
        "godot3": (clients_folder() / "godot3", "*.gd"),
        "python": (python_client().parent, python_client().name),
    }[engine]
    return {path.relative_to(folder): path for path in sorted(folder.glob(pattern)) if path.is_file()}


def _place(engine: Engine, target: Path) -> Path:
    """The folder in which the engine looks for an add-on or a package. The target may be a part of the way there."""
    here = target.resolve()
    if engine == "godot":
        is_addon, is_addons = here.parts[-2:] == ("addons", "mimic"), here.name == "addons"
        return target if is_addon else target / "mimic" if is_addons else target / "addons" / "mimic"
    if engine != "unity":
        return target
    name: str = json.loads((clients_folder() / "unity/package.json").read_bytes())["name"]
    if _is_unity(target):
        return target / "Packages" / name
    is_own = (target / "Runtime" / "Mimic.cs").is_file() and (target / "package.json").is_file()
    is_free = here.name not in ("Packages", "Assets") and not (target.is_dir() and any(target.iterdir()))
    return target if is_own or is_free else target / name


def _clashes(engine: Engine, target: Path, written: Iterable[Path]) -> list[str]:
    """A warning of C# files that were copied in by hand, and would now declare the same classes twice."""
    project = target / "Assets" if engine == "unity" else target
    if engine not in ("unity", "dotnet") or not (_is_unity(target) or any(target.glob("*.csproj"))):
        return []
    names = {path.name for path in _sources("dotnet")}
    others = sorted(str(path) for path in set(project.rglob("Mimic*.cs")).difference(written) if path.name in names)
    return [f"Delete the older {listing(others)}, or the same classes will be declared twice."] if others else []


def _is_unity(folder: Path) -> bool:
    return (folder / "Assets").is_dir() and any((folder / name).is_dir() for name in ("ProjectSettings", "Packages"))


def _is_godot_3(folder: Path) -> bool:
    settings = folder / "project.godot"
    return settings.is_file() and bool(re.search(rb"(?m)^config_version\s*=\s*[34]\s*$", settings.read_bytes()))


def _write(path: Path, contents: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MimicError(f"{path.parent} cannot be made: {error.strerror}. Choose another folder.") from None
    with atomic_write(path) as partial:
        partial.write_bytes(contents)
