"""A picture of the window holds no value of an ignored column."""

from xml.etree import ElementTree

from tests.made import play, write_log


def saved_picture(designer, target):
    """The text in it, or None if no picture was taken."""
    designer.press("Ctrl+Alt+P")
    designer.pick_from_menu("The whole view")
    if designer.dialog is None:
        return None
    designer.choose_file(target)
    return "\n".join(each.text or "" for each in ElementTree.parse(target).findall(".//{*}text"))


def test_a_picture_leaves_out_ignored_values_and_the_window_keeps_them(designer, tmp_path):
    rows = [(s | {"who": f"zq{row // 40}", "town": "zqtown"}, a) for row, (s, a) in enumerate(play(80))]
    designer.drop(write_log(tmp_path / "play.jsonl", rows))
    editor, target = designer.window.app.editor, tmp_path / "view.svg"

    def choose(**choices):
        editor.change("The choice of columns", lambda session, progress: session.choose_columns(progress, **choices))
        designer.settle()

    choose(agent="who", use=["who", "town"])
    editor.change("The rule", lambda session, _: session.add_rule("always", "Flee", "town = zqtown"))
    designer.settle()
    assert saved_picture(designer, target).count("zq") > 5
    choose(ignore=["who", "town"])
    designer.rules.reveal()
    picture = saved_picture(designer, tmp_path / "private.svg")
    assert "zq" not in picture and "agent 1" in picture and "town is (not shown)" in picture
    assert "town is zqtown" in designer.answer.sentence.text

    designer.workspace.plots.set_feature("town")
    designer.settle()
    assert saved_picture(designer, tmp_path / "plot.svg") is None and "plots “town”" in designer.message
