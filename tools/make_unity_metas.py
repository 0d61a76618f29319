"""Give each file and folder of the Unity package a .meta file, and remove those that have lost theirs.

A package from a git URL is read-only, so Unity cannot make them, and ignores whatever has none. A scene finds its
scripts by the GUIDs in these files, so one that exists is never changed: to rename a file, rename its .meta too.
"""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "engine" / "clients" / "unity"
GUIDS = uuid.UUID("6d0f5a52-8f0b-4c59-9d55-0b6f3c1e7a44")
IMPORTERS = {
    ".cs": "MonoImporter",
    ".asmdef": "AssemblyDefinitionImporter",
    ".json": "PackageManifestImporter",
    ".xml": "TextScriptImporter",
}


def meta_of(path: Path) -> Path:
    return path.with_name(path.name + ".meta")


def missing(package: Path = PACKAGE) -> list[Path]:
    """The files and folders that need one. Unity does not see a name that starts with a dot or ends with ~."""
    seen = (path for path in package.rglob("*") if not (path.name.startswith(".") or path.name.endswith("~")))
    return sorted(path for path in seen if path.suffix != ".meta" and not meta_of(path).exists())


def orphans(package: Path = PACKAGE) -> list[Path]:
    return sorted(meta for meta in package.rglob("*.meta") if not meta.with_suffix("").exists())


def meta_text(path: Path, package: Path = PACKAGE) -> str:
    lines = ["fileFormatVersion: 2", f"guid: {uuid.uuid5(GUIDS, path.relative_to(package).as_posix()).hex}"]
    lines += ["folderAsset: yes"] * path.is_dir()
    lines += [f"{IMPORTERS.get(path.suffix, 'DefaultImporter')}:", "  externalObjects: {}"]
    if path.suffix == ".cs":
        lines += ["  serializedVersion: 2", "  defaultReferences: []", "  executionOrder: 0", "  icon: {instanceID: 0}"]
    lines += ["  userData: ", "  assetBundleName: ", "  assetBundleVariant: "]
    return "\n".join(lines) + "\n"


def main() -> None:
    for path in missing():
        meta_of(path).write_text(meta_text(path), encoding="utf-8", newline="\n")
    for meta in orphans():
        meta.unlink()


if __name__ == "__main__":
    main()
