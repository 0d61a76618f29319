"""A video beside a log, as a designer uses it."""

from mimic_gui.state.stepping import play_video
from tests.filmed import film, number_in, write_csv


def on_show(view):
    return number_in(view.shown.pixels)


def test_a_video_is_dropped_lined_up_played_lost_and_found(launch, tmp_path):
    designer = launch((1280, 720))
    log = write_csv(tmp_path / "play.csv", 60, t=lambda n: n / 5)
    video = film(tmp_path / "capture.mp4", [n / 10 for n in range(200)])
    designer.drop(video)
    assert "Open its log first" in designer.message
    designer.drop(video, log)
    designer.go_to(10)
    picture, workspace = designer.map.picture, designer.workspace
    assert on_show(picture) == 20 and picture.width() >= 350 and designer.window.size().toTuple() == (1280, 720)
    assert all(each.is_on_show and each.width() >= 280 for each in (designer.tree, designer.knn, designer.bayes))

    designer.click(designer.map.line_up)
    dialog = designer.dialog
    for button in (dialog.video_buttons[3], dialog.video_buttons[2], dialog.video_buttons[2], dialog.video_buttons[1]):
        designer.click(button)
    designer.click(dialog.log_buttons[2])
    assert on_show(dialog.frame) == 31
    designer.click(dialog.confirm)
    assert (workspace.selection.row, on_show(picture)) == (11, 31)
    designer.press("Ctrl+Z")
    assert on_show(picture) == 22 and "Undone: line up capture.mp4" in designer.message
    designer.press("Ctrl+Y")

    # The video runs on between two pairs, and the selection follows it.
    for seconds, seen in {0.12: (11, 32), 0.9: (16, 41)}.items():
        play_video(workspace, seconds)
        designer.settle()
        assert (workspace.selection.row, on_show(picture)) == seen
    designer.press("Space")
    designer.until(lambda: on_show(picture) > 44)
    designer.press("Space")
    assert on_show(picture) == 2 * workspace.selection.row + 9

    place = designer.map.geometry()
    designer.press("R")
    assert designer.preview.is_on_show and designer.map.is_on_show and designer.window.height() == 720
    designer.press("Esc")
    assert designer.review.is_on_show and designer.map.x() == place.x()

    strip = designer.knn.pictures
    nearest = strip.thumbnails[1].row
    assert number_in(workspace.pictures.small.get(workspace.pictures.index.at(nearest)).pixels) == 2 * nearest + 9
    designer.click(strip, strip.rect_of(1).center())
    assert workspace.selection.row == nearest

    designer.press("Ctrl+W")
    moved = video.rename(tmp_path / "renamed.mp4")
    designer.drop(log)
    designer.go_to(3)
    assert "capture.mp4 is no longer in" in picture.words
    designer.click(designer.map.find_video)
    designer.choose_file(moved)
    assert on_show(picture) == 15 and not designer.map.find_video.isVisible()
    designer.press("F")
    assert on_show(designer.window.app.views.slides.map.picture) == 15
