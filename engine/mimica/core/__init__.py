"""The values everything else is made of: cases, conditions, events and decisions."""
