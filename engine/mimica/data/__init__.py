"""The values that everything else is made of: features, actions, pairs, conditions, events and decisions.

- Pairs are stored as they came, and names are for display. Kinds, the action's columns and mutes are a view, which
  `Companion` applies. Verdicts and rules are held under recorded names, so a rename or a merge changes only the
  `ColumnMapping`.
- Sessions and the wire hold actions and derived features as text. Only `actions.py` and `derived.parse_derived_name`
  read that text. A weighted sum's name is its formula, and its title is an entry in the mapping's names.
- An action's parts are a view too. `ActionShape` turns what a game sent into text and back, and the `ActionLayout` has
  an `Output` for each axis and one for the choices and buttons together.
- A million pairs are held once. A growing recording is joined in an `AppendBuffer`, where earlier models' arrays stay
  valid, and `views.py` puts other rows beside it. A view's `data` is gathered anew at each read, and no column's is
  ever written to.
"""
