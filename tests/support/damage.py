"""Damages a log in many ways, each of which must give a dialog or a refusal."""

import json
from compression import zstd

from hypothesis import given, settings
from hypothesis import strategies as st

from memorydash.dialog.cleaning import Rules, read_dialog
from memorydash.dialog.marks import Mark
from memorydash.dialog.pairing import pair
from memorydash.errors import Refusal

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "user", "text", "image", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "kind", "name"]), inner, max_size=3)
    ),
    max_leaves=5,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def outcomes_of_damage(original, read_log, place, *, may_pack=False, examples=400):
    """`place(data, packed)` gives the path at which to write a damaged copy."""
    outcomes = set()
    flips = st.none() | st.tuples(st.integers(0, 400), st.binary(max_size=3))

    @settings(max_examples=examples)
    @given(st.integers(0, 10_000), JSON, st.booleans() if may_pack else st.just(False), flips)
    def survives(where, value, packed, flip):
        rows = [json.loads(line) for line in original.splitlines()]
        spots = list(places(rows))
        holder, key = spots[where % len(spots)]
        holder[key] = value
        data = "".join(json.dumps(row) + "\n" for row in rows).encode()
        data = zstd.compress(data) if packed else data
        if flip:
            data = data[: flip[0]] + flip[1] + data[flip[0] + 1 :]
        path = place(data, packed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        try:
            dialog = read_dialog(read_log(path), Rules(mask_secrets=False))
            texts = (text for logged in pair(dialog, Mark()) for text in logged.exchange())
            "".join([dialog.clean(dialog.log.title), *texts]).encode()
            outcomes.add("dialog")
        except Refusal:
            outcomes.add("refusal")

    survives()
    return outcomes
