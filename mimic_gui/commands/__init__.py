"""Every command, each declared once as a `Command`. The menus, the search and the list of keys follow from these."""
