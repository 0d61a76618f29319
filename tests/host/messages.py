"""Messages that are nearly right, with any JSON in any field."""

from hypothesis import strategies as st

_names = st.sampled_from(["a", "b", "a.x", "x", "y", "", "action"])
_scalars = (
    st.sampled_from(
        [None, True, False, "", " ", "true", "7", "n/a", "(1, 2)", "X=1 Y=2", "\ud800", "\0", 10**400, 2**64]
    )
    | st.integers(-3, 3)
    | st.floats()
    | st.text(max_size=3)
)
any_json = st.recursive(
    _scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_names, inner, max_size=3), max_leaves=5
)
_feature = st.fixed_dictionaries(
    {"name": _names | any_json, "kind": st.sampled_from(["number", "boolean", "category"])},
    optional={"values": any_json},
)
_state, _action = st.dictionaries(_names, any_json, max_size=3), st.sampled_from(["Wait", "Heal", 3])
_NEEDED = {
    "hello": {"features": st.lists(_feature, max_size=2), "client": st.sampled_from("ab")},
    "pair": {"state": _state, "action": _action},
    "ask": {"id": st.just(1), "state": _state, "learner": st.sampled_from(["tree", "knn", "bayes"])},
    "did": {"decision": st.integers(1, 3), "action": _action},
    "verdict": {"verdict": st.sampled_from(["approve", "reject"]), "state": _state, "action": _action},
    "episode": {"discard": st.booleans()},
    "scene": {"t": st.floats(), "entities": st.lists(st.dictionaries(_names, _scalars), max_size=2)},
    "x-status": {},
}
_OTHERS = "type seq t agent role context allowed instead decision outcome image actions protocol game token"
_fields = st.sampled_from(sorted({*_OTHERS.split(), *(name for needed in _NEEDED.values() for name in needed)}))

any_message = st.builds(
    dict.__or__,
    st.one_of(st.fixed_dictionaries({"type": st.just(kind), **needed}) for kind, needed in _NEEDED.items()),
    st.dictionaries(_fields, any_json, max_size=2),
)
