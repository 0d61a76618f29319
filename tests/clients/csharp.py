"""Building a C# program, and running it. Mono's compiler builds it, and the same file runs on Mono and on .NET.

The language "csharp" is Mono, which runs every test. "dotnet" runs those whose results could differ.
"""

import hashlib
import json
import subprocess
from pathlib import Path

from filelock import FileLock

from tests.clients.godot import installed

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "engine" / "clients" / "unity"
CLIENT = PACKAGE / "Runtime" / "Mimic.cs"
PLAIN = sorted((PACKAGE / "Runtime").glob("*.cs"))
"""What a project without Unity gets."""
UNITY = Path(__file__).parent / "programs" / "UnityEngine.cs"
RUNNERS = {"csharp": "mono", "dotnet": "dotnet"}
BUILDS = ROOT / ".pytest_cache" / "csharp"
ON_DOTNET = {"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}
ON_DOTNET["runtimeOptions"]["rollForward"] = "Major"


def require_csharp(language="csharp"):
    installed("mcs")
    return installed(RUNNERS[language])


def built(*sources_and_flags):
    """The program, built as C# 6 with no warnings. Every test process shares it for as long as its sources last."""
    compiler = installed("mcs")
    inputs = (each.read_bytes() if isinstance(each, Path) else each.encode() for each in sources_and_flags)
    folder = BUILDS / hashlib.sha256(b"\0".join(inputs)).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    program, settings = folder / "game.exe", folder / "game.runtimeconfig.json"
    with FileLock(folder / "lock"):
        if not settings.exists():
            command = [compiler, "-langversion:6", "-warnaserror", f"-out:{program}", *sources_and_flags]
            compiled = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
            assert compiled.returncode == 0, compiled.stdout + compiled.stderr
            settings.write_text(json.dumps(ON_DOTNET))
    return program


def csharp_command(*sources_and_flags, language="csharp"):
    return [require_csharp(language), built(*sources_and_flags)]
