"""In any order of events, nothing that was kept is lost or doubled, and nothing that was removed returns."""

import os
import random
import shutil

import pytest
from memoryhub import checkpoint as mh_checkpoint
from memoryhub import curate

from memorydash.hub.document import parse
from tests.support.project import run
from tests.support.records import command, exchange_id, lose_database


class Story:
    """Does things to one session, and keeps track of what its file should then say. The edits are the functions
    behind mh's own commands and its map."""

    def __init__(self, project, elsewhere, person, set_paused, seed):
        self.project, self.elsewhere, self.person, self.set_paused = project, elsewhere, person, set_paused
        self.rng, self.log = random.Random(seed), project.log(clock=1_796_119_200)
        self.kept, self.in_file, self.summarised, self.skipped = {}, [], set(), False
        self.step = self.exchanges = 0
        project.mh("checkpoint", "other")
        self.turn()
        self.save()
        self.buffer = project.file().read_bytes()
        self.remote = project.path.with_name("remote.git")
        run("git", "init", "-q", "--bare", self.remote)
        project.git("remote", "add", "origin", self.remote)

    @property
    def place(self):
        return self.project.hub, *self.project.ref().split("/")

    @property
    def editable(self):
        return curate.parse(self.project.file().read_text()).editable

    def say(self):
        self.exchanges += 1
        self.log.clock += self.rng.choice([0, 90_000, -600])
        self.log.chat(self.exchanges)
        work = self.rng.choice(["", f"\n\n[work]\n- Changed: `f{self.exchanges}.py`"])
        if work:
            self.log.edit(self.project.path / f"f{self.exchanges}.py")
        return f"q{self.exchanges}", f"a{self.exchanges}{work}"

    def turn(self):
        exchange = self.say()
        self.kept[self.exchanges] = exchange

    def paused_turn(self):
        self.set_paused(self.project, True)
        self.say()
        self.set_paused(self.project, False)
        self.save()

    def turn_elsewhere(self):
        self.log.move_to(self.elsewhere.path)
        self.turn()
        self.log.move_to(self.project.path)

    def grow(self):
        if not self.summarised:
            self.log.assistant(f"more{self.step}")
            if last := self.kept.get(self.exchanges):
                prose, label, work = last[1].partition("\n\n[work]")
                self.kept[self.exchanges] = last[0], f"{prose}\n\nmore{self.step}{label}{work}"
            self.save()

    def edit(self, hub=None):
        if self.editable:
            number = self.rng.choice(self.in_file)
            self.kept[number] = self.rng.choice([self.kept[number][0], f"asked{self.step}"]), f"edited{self.step}"
            curate.edit_exchange(
                hub or self.project.hub, *self.place[1:], self.in_file.index(number) + 1, *self.kept[number]
            )

    def remove(self, hub=None):
        if self.editable and len(self.in_file) > 1:
            at = self.rng.randrange(len(self.in_file))
            curate.delete_exchange(hub or self.project.hub, *self.place[1:], at + 1)
            del self.kept[self.in_file.pop(at)]

    def leave_out_and_put_back(self):
        if not self.summarised:
            self.save()
            form = {"id": exchange_id(self.person, self.rng.choice(self.in_file))}
            for keep in ("no", "yes"):
                assert self.person.post("/sessions/s1/curate/", form | {"keep": keep}).status_code == 204

    def revert_a_turn(self):
        self.save()
        self.say()
        self.project.save()
        self.project.git("revert", "--no-edit", "HEAD")

    def skip(self):
        self.skipped = not self.skipped
        curate.skip_session(*self.place, self.skipped)

    def move(self):
        others = [c.slug for c in mh_checkpoint.list_checkpoints(self.project.hub) if c.slug != self.place[1]]
        if others:  # a clone has no empty checkpoint
            curate.move_session(*self.place, others[0])

    def rename_checkpoint(self):
        curate.rename_checkpoint(*self.place[:2], f"name-{self.step}")

    def lose_records(self):
        shutil.rmtree(self.project.hub / ".git/memorydash", ignore_errors=True)
        lose_database()

    def open_in_editor(self):
        self.buffer = self.project.file().read_bytes()

    def write_back_old_buffer(self):
        self.project.file().write_bytes(self.buffer)
        self.save()

    def cut_short(self):
        data = self.project.file().read_bytes()
        self.project.file().write_bytes(data[: self.rng.choice([0, 30, len(data) - 2])])
        self.save()

    def turn_off_the_branch(self):
        self.project.git("switch", "-q", "--detach")
        self.turn()
        assert self.project.refused("/hooks/turn-end")
        self.project.git("switch", "-q", "main")

    def edit_by_hand(self):
        if self.in_file:
            question, answer = self.kept[number := self.rng.choice(self.in_file)]
            text, old = self.project.file().read_text(), f"\n\n{answer}\n"
            self.project.file().write_text(text.replace(old, f"\n\ntyped{self.step}\n", 1))
            self.kept[number] = question, f"typed{self.step}"
            self.save()

    def import_all(self):
        command("import", self.project.path)
        self.check()

    def sync(self):
        self.save()
        assert "0 ahead, 0 behind" in self.person.post("/sessions/s1/sync/run/").text

    def teammate_curates(self):
        self.sync()
        clone = self.remote.with_name(f"teammate{self.step}") / ".memoryhub"
        run("git", "clone", "-q", self.remote, clone)
        self.rng.choice([self.edit, self.remove])(clone)
        run("git", "push", "-q", cwd=clone)
        assert "0 ahead, 0 behind" in self.person.post("/sessions/s1/sync/run/").text

    def clone_afresh(self):
        if not self.summarised:
            self.sync()
            checkpoint = self.place[1]
            shutil.rmtree(self.project.hub)
            run("git", "clone", "-q", self.remote, self.project.hub)
            self.project.mh("goto", checkpoint)
            self.open_in_editor()

    def save(self):
        checkpoint = self.project.files() and self.place[1]
        assert self.project.save()["checkpoint"] == (checkpoint or "other")
        self.check()

    def summary(self):
        if "held for the user" in self.project.tool("mh_save", summary=f"Summary {self.step}")["text"]:
            self.person.post("/sessions/s1/summary/", {"accept": "yes", "summary": f"Summary {self.step}"})
        self.summarised = set(self.kept)
        self.check()

    def dialog(self):
        self.project.call("/commands/mh-save")
        self.summarised = set()
        self.check()

    def check(self):
        project = self.project
        self.in_file = [number for number in self.kept if number not in self.summarised]
        saved = [exchange[:2] for exchange in parse(project.file().read_text()).exchanges]
        assert saved == [self.kept[number] for number in self.in_file]
        assert mh_checkpoint.read_skips(project.hub) == ({project.ref()} if self.skipped else set())
        assert (project.git("status", "--porcelain"), self.elsewhere.files()) == ("", [])


ACTIONS = [
    *[Story.turn, Story.save] * 3,
    *[Story.edit, Story.remove] * 2,
    *(Story.grow, Story.summary, Story.dialog, Story.skip, Story.move, Story.rename_checkpoint, Story.lose_records),
    *(Story.paused_turn, Story.turn_elsewhere, Story.turn_off_the_branch, Story.leave_out_and_put_back),
    *(Story.revert_a_turn, Story.open_in_editor, Story.write_back_old_buffer, Story.cut_short),
    *(Story.edit_by_hand, Story.import_all, Story.sync, Story.teammate_curates, Story.clone_afresh),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 8))))
def test_any_interleaving_keeps_exactly_what_the_person_kept(project, new_project, person, set_paused, seed):
    story = Story(project, new_project("elsewhere"), person, set_paused, seed)
    for story.step in range(1, 61):
        action = story.rng.choice(ACTIONS)
        print(action.__name__)  # shown when it fails
        action(story)
    story.dialog()
