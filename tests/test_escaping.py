import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorydash.giving.escaping import LABELS, QUOTED, escape, escape_saved


def respelled(ours, theirs):
    return lambda text: text.lower().translate(str.maketrans(ours, theirs))


DISGUISES = {
    "plain": str,
    "capitals": str.upper,
    "spaced": " ".join,
    "zero-width": ("\u200b" * 300).join,
    "invisible letters": "\u3164".join,
    "accents": "\u0301".join,
    "digits": respelled("oi", "01"),
    "some Cyrillic": respelled("eyos", "еуоѕ"),
    "all Cyrillic": respelled("abcdefhilmnorstuvy", "авсԁеғніӏмпогѕтцѵу"),
    "Greek": respelled("eomt", "εοΜτ"),
    "small capitals": respelled("abcdefhilmnorstuvy", "ᴀʙᴄᴅᴇꜰʜɪʟᴍɴᴏʀꜱᴛᴜᴠʏ"),
    "mathematical": respelled("emrs", "𝐞𝗆𝓻𝕤"),
    "wide": respelled("emr:", "ｅｍｒ："),
}
disguises = pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)


@disguises
@pytest.mark.parametrize("tag", ["/system-reminder>", "system-reminder>"])
def test_the_tag_is_defused_in_any_disguise(disguise, tag):
    assert escape(f"a <{disguise(tag)} b") == f"a &lt;{disguise(tag)} b"


@disguises
def test_every_label_is_marked_as_quoted_in_any_disguise(disguise):
    lines = [f"{disguise(label)} x" for label in LABELS]
    assert escape_saved("\n".join(lines)) == "\n".join(QUOTED + line for line in lines)


@pytest.mark.parametrize("lead", ["> ", '  "', "**", "1. ", "\ufeff", "“"])
@pytest.mark.parametrize("line_break", ["\n", "\r", "\u2028"])
def test_a_label_is_marked_whatever_leads_its_line(lead, line_break):
    assert escape_saved(f"a{line_break}{lead}Memory from: x") == f"a{line_break}{QUOTED}{lead}Memory from: x"


@pytest.mark.parametrize(
    "text",
    [
        "Memory from the pool is freed.\nMemory loaded bytes: 5\r\nIt says Memory from: here\n",
        "<b>system</b> <systems> <!-- a comment -->",
        "Привет всем: сегодня мы обсуждаем <очень длинное название раздела>",
        "Καλημέρα σε όλους τους φίλους μας",
        "这是一段很长的中文说明文字：<这里也是一段很长很长的中文说明文字>\nこれはとてもながいにほんごのぶんしょうです",
    ],
)
def test_clean_text_stays_as_it_is(text):
    assert escape_saved(text) == text


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*LABELS, "<", "/", "system-reminder", "\n", " ", "\u200b", "м", ">"])).map("".join))
def test_escaping_twice_changes_nothing(text):
    assert escape_saved(escape_saved(text)) == escape_saved(text)
