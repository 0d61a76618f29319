"""Running the Godot tests in Godot 4, when MIMIC_GODOT4 names its program. They are written for Godot 3."""

import os
import re

PROGRAM = os.environ.get("MIMIC_GODOT4")
SPELLING = {
    r"_godot3\.gd": ".gd",
    r"\bPoolIntArray\b": "PackedInt32Array",
    r'PoolStringArray\(([\w.]+)\)\.join\(" "\)': r'" ".join(\1)',
    r"\bPoolStringArray\b": "PackedStringArray",
    r"\bOS\.get_ticks_usec\b": "Time.get_ticks_usec",
    r"\bparse_json\b": "JSON.parse_string",
    r"\bto_json\b": "JSON.stringify",
    r"\bto_utf8\b": "to_utf8_buffer",
    r"\bget_len\b": "get_length",
    r"var (\w+) = File\.new\(\)\n\t\1\.open\((.*), File\.": r"var \1 = FileAccess.open(\2, FileAccess.",
    r'connect\(("\w+"), self, "(\w+)"\)': r"connect(\1, \2)",
    r"func _idle\(_delta\):": "func _process(_delta):\n\tscript_link.poll()",
    r'yield\((.*), "(\w+)"\)': r"await \1.\2",
    r"\bKinematicBody2D\b": "CharacterBody2D",
    r"(\t+)move_and_slide\((.+)\)": r"\1velocity = \2\n\1move_and_slide()",
    r"func _iteration\(": "func _physics_process(",
}


def ported(script):
    for old, new in SPELLING.items():
        script = re.sub(old, new, script)
    return script
