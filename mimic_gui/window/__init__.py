"""The main window, and the parts that only it uses."""

from mimic_gui.window.main_window import MainWindow

__all__ = ["MainWindow"]
