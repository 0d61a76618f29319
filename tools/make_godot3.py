"""Generate the Godot 3 client and runtime from the Godot 4 ones. Run it after any change to those."""

from pathlib import Path

CLIENTS = Path(__file__).resolve().parents[1] / "engine" / "clients"
ENGINE_CALLS = "# Only what follows differs between Godot 3 and Godot 4.\n"

GODOT_3_SPELLING = {
    "process_mode = Node.PROCESS_MODE_ALWAYS": "pause_mode = Node.PAUSE_MODE_PROCESS",
    "Time.get_ticks_usec": "OS.get_ticks_usec",
    "to_utf8_buffer": "to_utf8",
    "bytes.slice(start, end)": "bytes.subarray(start, end - 1) if start < end else PoolByteArray()",
    "JSON.parse_string(text)": "JSON.parse(text).result",
    "var json = JSON.new()\n\treturn json.data if json.parse(text) == OK": (
        'return JSON.parse(text).result if validate_json(text) == ""'
    ),
    "TCPServer": "TCP_Server",
    "\tpeer.poll()\n": "",
    "var mode = FileAccess.READ_WRITE if FileAccess.file_exists(path) else FileAccess.WRITE_READ": (
        "var file = File.new()\n\tvar mode = File.READ_WRITE if file.file_exists(path) else File.WRITE_READ"
    ),
    "FileAccess.open(path, mode)": "file if file.open(path, mode) == OK else null",
    "FileAccess.open(path, FileAccess.READ)\n\treturn null if file == null else file.get_as_text()": (
        "File.new()\n\treturn file.get_as_text() if file.open(path, File.READ) == OK else null"
    ),
    "between.join(PackedStringArray(texts))": "PoolStringArray(texts).join(between)",
    "remove_at": "remove",
    " or value is Vector2i": "",
    " or value is Vector3i": "",
    "value is Vector4 or value is Vector4i or value is Quaternion": "value is Quat",
    "Vector4(": "Quat(",
}
"""What to replace in the engine calls at the end of each file. All that comes before them runs in both versions."""


def generated() -> dict[Path, str]:
    """Each Godot 3 file's path, and the text that it should have."""
    files = {}
    for name in ("mimic", "mimic_companion"):
        shared, calls = (CLIENTS / "godot/addons/mimic" / f"{name}.gd").read_text(encoding="utf-8").split(ENGINE_CALLS)
        for new, old in GODOT_3_SPELLING.items():
            calls = calls.replace(new, old)
        title, rest = shared.replace("Godot 4", "Godot 3", 1).split("\n", 1)
        notice = f"# Generated from {name}.gd by tools/make_godot3.py."
        files[CLIENTS / "godot3" / f"{name}_godot3.gd"] = f"{title}\n{notice}\n{rest}{ENGINE_CALLS}{calls}"
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
