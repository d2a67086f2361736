import textwrap

import pytest

from memorydash.dialog.pasted import PASTED, without_frames
from memorydash.giving.frame import AT_START, CLOSING, ON_REQUEST

BODY = "Memory from: MEMORY.md\n\nPrices are in cents.\n\n<!-- mh session: a/b -->\n\n## User 1\n\nWhy cents?"
FRAME = f"{AT_START}\n\n{BODY}\n\n{CLOSING}"
UNENDED = f"{AT_START}\n\n{BODY}"


@pytest.mark.parametrize(
    "pasted",
    [
        FRAME,
        FRAME.replace(AT_START, ON_REQUEST),
        FRAME.replace("auto-loaded", "recalled"),
        FRAME.replace("\n", "\r\n"),
        FRAME.replace("\n", " "),
        FRAME.removeprefix("<system-reminder>\n"),
        UNENDED,
        UNENDED.removeprefix("<system-reminder>\n"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("after", ["", "\n\nIs that right?"])
def test_a_pasted_frame_leaves_a_marker(pasted, after):
    assert without_frames(f"Look:\n{pasted}{after}") == f"Look:\n{PASTED}{after}"


@pytest.mark.parametrize("pasted", [FRAME, UNENDED], ids=["whole", "unended"])
def test_a_quoted_frame_ends_with_its_quotation(pasted):
    quoted = textwrap.indent(pasted, "> ", lambda line: True)
    assert without_frames(f"{quoted}\n\nOne.\n\nTwo.") == f"> {PASTED}\n\nOne.\n\nTwo."


def test_an_unended_frame_ends_with_its_code_block():
    assert without_frames(f"```\n{UNENDED}\n```\nOne.\n\nTwo.") == f"```\n{PASTED}\n```\nOne.\n\nTwo."


def test_words_between_two_frames_stay():
    assert without_frames(f"{FRAME}\nand\n{FRAME}") == f"{PASTED}\nand\n{PASTED}"


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder>\nBe brief.\n</system-reminder>",
        'Why does it say "Memory auto-loaded by memorydash." each time?\n\nIt puzzles me.',
        "Memory loaded by mh_load is too long.\n\nShorten it.",
        "It starts with <system-reminder> Memory auto-loaded by memorydash, I think.",
    ],
)
def test_what_a_person_typed_stays(text):
    assert without_frames(text) == text
