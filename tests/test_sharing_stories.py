"""Two people do things in a random order. STORIES sets how many orders are tried."""

import os
import random
import re
from contextlib import chdir

import pytest

from tests.support.git import files_of
from tests.support.records import command
from tests.support.team import bare_remote, conflicts_in, new_member, published, settle  # noqa: F401

STORIES, STEPS = int(os.environ.get("STORIES", "4")), 45


class Story:
    """Each turn has a number of its own, and each edit adds a word of its own, so either can be traced."""

    def __init__(self, seed, people, remote):
        self.rng, self.people, self.remote, self.number = random.Random(seed), people, remote, 0
        self.turns = {}  # session -> the numbers of all that were saved in it
        self.edits = {}  # word -> the number of its turn
        self.deleted, self.deleted_sessions, self.never_pushed = set(), set(), set()
        self.forgotten, self.doubled = set(), set()
        self.skips, self.unskips, self.checkpoints = set(), set(), {"main"}

    def sessions(self, who):
        found = (re.search(r"\(session `(\w+)", path.read_text())[1] for path in who.files())
        return sorted(found)

    def some_exchange(self, who):
        """Of a session that has others, since mh will not delete the only one."""
        if sessions := [session for session in self.sessions(who) if len(who.turns(session)) > 1]:
            place, (question, answer) = self.rng.choice(list(enumerate(who.turns(s := self.rng.choice(sessions)), 1)))
            return s, place, int(question[1:]), answer
        return None

    def talk(self, who):
        own = [session for session in who.logs if session in self.sessions(who)]
        session = self.rng.choice(own) if own and self.rng.random() < 0.8 else f"s{self.number}"
        who.talk(session, self.number, self.number + 1)
        self.turns.setdefault(session, []).extend([self.number, self.number + 1])

    def edit(self, who):
        if found := self.some_exchange(who):
            session, place, number, answer = found
            who.mh("edit", who.ref(session), "-x", place, "--agent", f"{answer} e{self.number}zq")
            self.edits[f"e{self.number}zq"] = number

    def delete(self, who):
        if found := self.some_exchange(who):
            session, place, number, _answer = found
            who.mh("rm", who.ref(session), "-x", place)
            self.note_deleted([number])

    def delete_session(self, who):
        if len(sessions := self.sessions(who)) > 1:
            who.mh("rm", who.ref(session := self.rng.choice(sessions)))
            self.deleted_sessions.add(session)
            self.note_deleted(self.turns[session])

    def forget(self, who):
        if words := sorted({word for path in who.files() for word in re.findall(r"e\d+zq", path.read_text())}):
            with chdir(who.path):
                command("forget", word := self.rng.choice(words), "--yes", "--yes")
            self.edits.pop(word, None)
            self.forgotten.add(word)

    def note_deleted(self, numbers):
        self.deleted.update(numbers)
        self.never_pushed |= {f"q{number}" for number in numbers} - self.published_words()

    def skip(self, who):
        if sessions := self.sessions(who):
            is_skipped = who.ref(session := self.rng.choice(sessions)) in who.skips()
            who.mh("unskip" if is_skipped else "skip", who.ref(session))
            (self.unskips if is_skipped else self.skips).add(session)

    def checkpoint(self, who):
        name = self.rng.choice(["main", "release", "spike", "main.notes"])
        who.mh("goto" if name in who.checkpoints() else "checkpoint", name)
        self.checkpoints.add(name)

    def move(self, who):
        if sessions := self.sessions(who):
            ref, target = who.ref(self.rng.choice(sessions)), self.rng.choice(who.checkpoints())
            if not ref.startswith(f"{target}/"):
                who.mh("mv", ref, target)

    def sync(self, who):
        """Of two edits both are kept, and a deletion wins over an edit."""
        choices = {}
        for card in who.try_sync().split("<fieldset")[1:]:
            mine, theirs = card.split('value="theirs"')
            assert re.search(r" e\d+zq| \[forgotten\]", card), f"asked about what nobody edited: {card}"
            keep = "mine" if ">Deleted<" in mine else "theirs" if ">Deleted<" in theirs else "both"
            choices[conflicts_in(card)[0]] = keep
            self.doubled.update(map(int, re.findall(r">q(\d+)", card) if keep == "both" else []))
        assert not choices or not conflicts_in(who.try_sync(**choices))

    def published_words(self):
        return set(re.findall(r"\w+", published(self.remote)))

    def tell(self):
        actions = {self.talk: 6, self.sync: 6, self.edit: 4, self.delete: 4, self.skip: 2, self.checkpoint: 2}
        actions |= {self.move: 1, self.forget: 1, self.delete_session: 0.5}
        for self.number in range(0, 2 * STEPS, 2):
            [action], who = self.rng.choices(list(actions), actions.values()), self.rng.choice(self.people)
            print(self.number, who.path.name, action.__name__)
            action(who)
        for who in self.people:
            self.sync(who)
        for who in self.people:
            self.sync(who)
            for session in who.logs:  # no log may bring anything back
                who.save(session)
        settle(*self.people)


@pytest.mark.parametrize("seed", range(STORIES))
def test_two_people_converge_on_all_that_was_kept(member, remote, seed):
    ann, bob = member("ann").create_hub(remote), member("bob").create_hub(remote, "2026-01-01_090000")
    story = Story(seed, [ann, bob], remote)
    story.tell()

    assert files_of(ann.hub) | {"current": ""} == files_of(bob.hub) | {"current": ""}
    assert ann.checkpoints() == sorted(story.checkpoints)
    assert story.sessions(ann) == sorted(story.turns.keys() - story.deleted_sessions)
    for session in story.sessions(ann):
        kept = [number for number in story.turns[session] if number not in story.deleted]
        text = ann.file(session).read_text()
        found = dict.fromkeys(map(int, re.findall(r"^q(\d+)$", text, re.MULTILINE)))
        # Where both versions of an exchange were kept, deleting one may leave the other.
        assert [number for number in found if number not in story.deleted & story.doubled] == kept
        assert {word for word, number in story.edits.items() if number in kept} <= set(text.split())
        assert not story.forgotten & set(text.split())
        assert (ann.ref(session) in ann.skips()) == (session in story.skips) or session in story.unskips
    assert not story.never_pushed & story.published_words()
