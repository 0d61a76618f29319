"""The Mimic window. It has no public Python API: run `mimic-gui`."""
