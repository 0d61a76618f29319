"""The long-lived objects that commands act on. `app.App` makes and holds them all."""
