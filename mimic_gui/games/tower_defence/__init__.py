"""The tower defence game's own window. It runs in a process of its own, and knows Mimic only by its port."""
