"""What was masked once is hidden wherever it is repeated, in a session or in a file that others wrote."""

import random
import string
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorydash.dialog.masking import MASK, PRIVATE, SECRET, hide, mask, mask_outgoing
from memorydash.hub.document import Document, Exchange, parse, render

KEY = "q7Zr2LxV9mKp4TbW8nYc3HdJ"


def known_from(*messages):
    known = []
    for message in messages:
        mask(message, known, secrets=True)
    return known


def saved(*exchanges, model="deepseek-v4"):
    exchanges = tuple(Exchange(*exchange, model) for exchange in exchanges)
    return render(Document(exchanges, source="dsh-0123456789abcdef", session_id="Xk29fQ7pLm4Zt8Vb3Nw6Rc1Y"))


@pytest.mark.parametrize(
    ("private", "answer", "masked"),
    [
        ("walrus", "A WALRUS, a Walrus's tusk, two walruses", "A §, a §'s tusk, two walruses"),
        ("Ingrid Solheim", "Ask ingrid\nsolheim, or just Ingrid.", "Ask §, or just §."),
        ("İpek", "İİ ipek", "İİ §"),
        ("我叫欧阳雪", "你好欧阳雪同学", "你好§同学"),
        ("Ingrid", "请问Ingrid在吗", "请问§在吗"),
        ("I have asthma", "I have noted your asthma", "I have noted your §"),
        ("Our landlord, whose name is Okafor, wants 4,200 by the winter", "Okafor wants 4,200", "§ wants §"),
        ("We could not pay the rent last winter at all", "the rent in winter", "the rent in winter"),
        ("the", "the end", "the end"),
        ("x", "x marks it", "x marks it"),
    ],
)
def test_an_answer_does_not_repeat_what_was_private(private, answer, masked):
    assert mask(answer, known_from(f"<private>{private}</private>"), secrets=False) == masked.replace("§", PRIVATE)


def test_a_password_without_digits_is_hidden_in_an_earlier_message():
    assert hide("Try marzipan.", known_from("DB_PASSWORD=marzipan")) == f"Try {SECRET}."


def test_a_default_password_does_not_hide_the_word_everywhere():
    assert hide("Start postgres.", known_from("DB_PASSWORD=postgres")) == "Start postgres."


def test_a_value_that_extends_a_known_one_is_hidden_whole():
    known = known_from("DB_PASSWORD=Lantern48xy", "DB_PASSWORD=Lantern48xyQuince")
    assert not MASK.sub("", hide("Lantern48xyQuince", known))


def test_thousands_of_values_are_all_remembered():
    rng = random.Random(3)
    values = ["".join(rng.choices(string.ascii_letters, k=11)) + "7" for _ in range(2000)]
    known = known_from("\n".join(f"DB_PASSWORD={value}" for value in values))
    assert hide(" ".join(values), known) == " ".join([SECRET] * len(values))


def test_a_private_word_is_not_hidden_inside_a_marker():
    known = known_from("<private>masked secret] plan</private>", "DB_PASSWORD='sked secret'", "DB_PASSWORD=asked_priv")
    assert hide(f"{SECRET} {PRIVATE}", known) == f"{SECRET} {PRIVATE}"


def test_hiding_spares_the_headings_of_a_saved_session():
    text = saved(("about deepseek", "a"))
    assert hide(text, known_from("<private>deepseek</private>")) == text.replace("about deepseek", f"about {PRIVATE}")


def test_deeply_nested_tags_are_one_span():
    assert mask("a " + "<private>b " * 20_000 + "</private>" * 20_000 + " c", [], secrets=False) == f"a {PRIVATE} c"


@pytest.mark.parametrize(
    "text", ["Put it between `<private>` and `</private>`.", "Use the <private> tag here.", "peer=<private> closed"]
)
def test_a_mention_of_the_tag_stays(text):
    assert mask(text, [], secrets=True) == text


FRAGMENTS = [
    *("<private>", "</private>", "Ingrid", "Solheim", "欧阳雪", "walrus", "secret", "masked", SECRET, PRIVATE, KEY),
    *("password", "DB_PASSWORD=", "Lantern48", "commit", "id", "0f3a" * 8, " ", " ", "\n", ": ", "`", '"', "/", "."),
]
messages = st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), min_size=1, max_size=4)
quick = settings(max_examples=200, derandomize=True, deadline=None)


@quick
@given(messages)
def test_masking_twice_changes_nothing(texts):
    known = []
    for text in texts:
        masked = mask(text, known, secrets=True)
        assert mask(masked, known, secrets=True) == masked


@quick
@given(messages)
def test_masked_text_goes_out_unchanged(texts):
    masked = mask(texts[0], known_from(*texts[1:]), secrets=True)
    assert mask_outgoing(masked, secrets=True) == masked


@quick
@given(messages, st.integers(0, 6))
def test_hiding_in_two_steps_is_the_same_as_at_once(texts, first):
    known, text = known_from(*texts), " ".join(texts)
    assert hide(hide(text, known[:first]), known) == hide(text, known)


def test_a_file_is_masked_throughout():
    text = saved(("Try marzipan", f"Use {KEY}"), ("DB_PASSWORD=marzipan", "ok"))
    assert mask_outgoing(text, secrets=True) == text.replace("marzipan", SECRET).replace(KEY, SECRET)


def test_an_unclosed_tag_in_a_file_ends_with_its_message():
    text = saved(("a <private>walrus", "b <private>tusk"), ("c", "d"))
    assert mask_outgoing(text, secrets=False) == saved((f"a {PRIVATE}", f"b {PRIVATE}"), ("c", "d"))


def test_a_span_closed_in_a_later_message_keeps_the_headings_between():
    masked = mask_outgoing(saved(("a <private>b", "c"), ("d</private> e", "f")), secrets=False)
    assert [exchange[:2] for exchange in parse(masked).exchanges] == [(f"a {PRIVATE}", PRIVATE), (f"{PRIVATE} e", "f")]


def test_a_file_keeps_its_secrets_with_the_switch_off():
    assert mask_outgoing(KEY, secrets=False) == KEY


def test_masking_a_file_does_not_load_the_scanner():
    program = (
        "import sys; from memorydash.dialog.masking import mask_outgoing;"
        f"print(mask_outgoing('{KEY}', secrets=True), 'kingfisher_sdk' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{SECRET} False\n"
