"""The main window, and what its commands do."""

from mimic_gui.window.main_window import MainWindow

__all__ = ["MainWindow"]
