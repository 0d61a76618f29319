"""The index of scopes, against testing each scope in turn."""

import math

from hypothesis import given
from hypothesis import strategies as st

from mimica.data.conditions import OneOf, Range, all_hold
from mimica.teaching.scope_index import ScopeIndex

names = st.sampled_from("xy")
numbers = st.sampled_from([-math.inf, -1.0, 0.0, 1.0, 2.5, math.inf])
texts = st.sampled_from(["a", "b", "1", "true"])
conditions = st.builds(Range, names, numbers, numbers, st.booleans(), st.booleans()) | st.builds(
    OneOf, names, st.lists(texts, max_size=2).map(tuple), st.booleans(), st.booleans()
)
states = st.dictionaries(names, st.none() | numbers | texts | st.booleans())


@given(st.lists(st.lists(conditions, max_size=3).map(tuple), max_size=12), st.lists(states, min_size=1, max_size=8))
def test_it_finds_just_the_scopes_that_hold(scopes, states):
    index = ScopeIndex(scopes)
    for state in states:
        assert list(index.holding(state)) == [place for place, scope in enumerate(scopes) if all_hold(scope, state)]
