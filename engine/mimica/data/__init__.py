"""The values that everything else is made of: features, actions, pairs, conditions, events and decisions."""
