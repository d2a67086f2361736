"""Text that only looks like another encoding. Real encodings are in test_notes_at_start.py."""

import pytest

from memorydash.files import decode


@pytest.mark.parametrize(
    "text",
    [
        "a +AGEAYgBj- b",
        "a ~{<:Ky2;S{#,NpJ)l6HK!#~}",
        "\x1b$B$3$s$K$A$O\x1b(B",
        "\x1b$)C\x0e>H3g\x0f",
        "<meta charset='windows-1252'> café 价格",
        "a" * 300_000 + "价格",
    ],
    ids=["utf-7", "hz", "iso-2022-jp", "iso-2022-kr", "declared", "late"],
)
def test_utf_8_that_looks_like_something_else_is_read_as_it_is(text):
    assert decode(text.encode()) == text


def test_a_file_cut_within_a_character_keeps_the_rest():
    assert decode("价格以分为单位。".encode()[:-1]) == "价格以分为单位\ufffd"
