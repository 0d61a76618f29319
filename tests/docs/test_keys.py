"""The keys and menu entries that the manual names are the main window's."""

import re

from mimic_gui.commands.menus import menu_paths
from mimic_gui.commands.registry import all_commands
from mimic_gui.dialogs.help import IN_A_PANEL
from tests.docs.manual import every_page, prose

OF_OTHER_PROGRAMS = {"Data > From Text/CSV"}
ARROWS = {"←": "Left", "→": "Right", "↑": "Up", "↓": "Down"}
CHORD = r"<kbd>[^<]+</kbd>(?:\+<kbd>[^<]+</kbd>)*"

EVERY_ENTRY, PATHS = all_commands(), menu_paths()


def keys_in(chord):
    return "+".join(ARROWS.get(key, key) for key in re.findall(r"<kbd>([^<]+)</kbd>", chord))


def entries_called(name):
    """A name may stop short of the entry's last words, and leave out its menu and any “the”."""

    def plain(text):
        return re.sub(r"&|\bthe ", "", " ".join(text.lower().split()))

    menu, _, start = name.rpartition(" > ")
    in_menu = [each for each in EVERY_ENTRY if not menu or PATHS.get(each.id) == menu]
    return [each for each in in_menu if plain(each.title).startswith(plain(start))]


@every_page
def test_every_key_is_bound(page):
    text = re.sub(r"^\| In the game \|.*\n(\|.*\n)*", "", prose(page), flags=re.MULTILINE)
    bound = {key for each in EVERY_ENTRY for key in each.keys.split("; ")}
    bound |= {ARROWS.get(key, key) for _, keys in IN_A_PANEL for key in keys.split()}
    assert {keys_in(chord) for chord in re.findall(CHORD, text)} - {"Shift"} <= bound


@every_page
def test_every_menu_entry_is_where_it_is_said_to_be(page):
    named = {" ".join(name.split()) for name in re.findall(r"\*\*(\w+\s>\s[^*]+)\*\*", prose(page))}
    assert [name for name in named - OF_OTHER_PROGRAMS if not (entries_called(name) or name in PATHS.values())] == []


@every_page
def test_a_key_beside_a_name_is_that_commands(page):
    for name, chord in re.findall(rf"\*\*([^*]+)\*\*\s\(({CHORD})\)", prose(page)):
        assert any(keys_in(chord) in each.keys.split("; ") for each in entries_called(name)), (name, chord)
