"""Each quick way round a slow step gives what the slow step would."""

import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from memoryhub.load import CJK_RE

from memorydash.dialog.work import LABEL, quote_labels
from memorydash.hub.normalise import LINE_BREAKS, UNSTORABLE, storable
from memorydash.hub.tokens import weight
from memorydash.search.layout import distinct

EVERY_CHARACTER = "".join(map(chr, range(sys.maxunicode + 1)))


def test_no_character_that_cannot_be_stored_is_missed():
    odd = {*LINE_BREAKS.findall(EVERY_CHARACTER), *UNSTORABLE.findall(EVERY_CHARACTER)}
    assert {storable(character) for character in odd} == {"\n", "\ufffd"}


def test_every_character_that_mh_counts_as_wide_weighs_a_token():
    assert {weight(character) for character in CJK_RE.findall(EVERY_CHARACTER)} == {4}


@given(st.lists(st.sampled_from(["[work]", "[asked]", "[x]", "\n", "\r", " ", "é"])).map("".join))
def test_no_line_of_a_models_text_starts_with_one_of_our_labels(text):
    assert not LABEL.search(quote_labels(text))


@given(st.lists(st.integers(0, 9)))
def test_distinct_numbers_come_in_order(numbers):
    assert distinct(np.array(numbers, np.int32)).tolist() == sorted(set(numbers))
