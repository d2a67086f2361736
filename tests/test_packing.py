"""The size of .git, and of one file. TURNS=500 prints the figure in docs/performance.md."""

import os
import subprocess
from contextlib import suppress

import psutil
import pytest

from memorydash.hub import contents
from tests.support.git import noise
from tests.support.project import pairs
from tests.support.server import eventually, is_gone

TURNS = int(os.environ.get("TURNS", "0"))


def disk_use(folder):
    total = 0
    for parent, _folders, names in os.walk(folder):
        for name in (".", *names):
            with suppress(FileNotFoundError):
                total += os.lstat(f"{parent}/{name}").st_blocks * 512
    return total


def add_loose_objects(project):
    """Enough for packing to be due. Nothing refers to them."""
    for number in range(4):
        (project.path / "blob").write_bytes(os.urandom(1_000_000 + number))
        blob = project.git("hash-object", "-w", project.path / "blob").strip()
    return blob


def test_git_stays_small_through_a_long_session(server):
    """Unless TURNS is set, it starts with what the first 450 turns would have said."""
    project, peak = server.project().with_hub(), 0
    log, turns = project.log(), TURNS or 520
    for number in range(turns):
        log.turn(f"q{number}", noise(number, 1500))
        if TURNS or number >= 450:
            project.save()
            peak = max(peak, disk_use(project.hub / ".git"))
    print(f"{turns} turns: .git peaked at {peak / 1e6:.1f} MB")
    assert peak < 20e6
    assert len(project.turns()) == turns
    server.close()
    project.git("fsck")


def test_packing_drops_nothing(server):
    project = server.project().with_hub()
    project.git("commit", "--allow-empty", "-m", "only in the reflog")
    project.git("reset", "HEAD~")
    project.git("update-ref", "refs/memorydash/kept", project.git("commit-tree", "HEAD^{tree}", "-m", "kept").strip())
    for key in ("gc.pruneExpire", "gc.reflogExpire", "gc.reflogExpireUnreachable"):
        project.git("config", key, "now")
    blob = add_loose_objects(project)
    project.log().chat(1)
    project.save()
    eventually(lambda: project.git("count-objects").startswith("0 "))
    assert "only in the reflog" in project.git("log", "--reflog")
    assert "kept" in project.git("log", "refs/memorydash/kept")
    assert project.git("cat-file", "-t", blob) == "blob\n"


@pytest.fixture
def stalled(server):
    """A project whose packing has begun and is suspended, with that git."""
    project = server.project().with_hub()
    for _round in range(5):
        add_loose_objects(project)
    project.log().chat(1)
    project.save()

    def packers():
        with suppress(psutil.Error):
            children = psutil.Process(server.process.pid).children(recursive=True)
            return [child for child in children if "pack-objects" in child.cmdline()]

    [packer] = eventually(packers)
    packer.suspend()
    return project, packer


def test_a_save_does_not_wait_for_the_packing(stalled):
    project, packer = stalled
    project.log("s2").chat(2)
    assert project.save("s2")["saved"]
    assert packer.status() == psutil.STATUS_STOPPED


def test_an_abandoned_lock_is_cleared_during_the_packing(stalled):
    project, _packer = stalled
    subprocess.run(["touch", "-t", "200001010000", project.hub / ".git/index.lock"], check=True)
    project.log("s2").chat(2)
    assert project.save("s2")["saved"]


def test_stopping_the_server_stops_the_packing(server, stalled):
    project, packer = stalled
    server.close()
    eventually(lambda: is_gone(packer.pid))
    project.git("fsck")


def test_a_packing_that_was_killed_is_made_up(server, stalled):
    project, packer = stalled
    server.kill()
    packer.kill()
    (project.hub / ".git/objects/pack/tmp_pack_cutoff").write_text("PACK")
    server.start()
    project.log("s2").chat(2)
    project.save("s2")
    eventually(lambda: "count: 0\n" in (counts := project.git("count-objects", "-v")) and "\ngarbage: 0" in counts)
    project.git("fsck")


def test_a_file_too_large_to_read_again_is_not_written(project, monkeypatch):
    monkeypatch.setattr(contents, "LARGEST_FILE", 3000)
    log = project.log().chat(1)
    project.save()
    log.turn("问", "汉" * 1000)
    assert "Save a summary in its place" in project.refused("/hooks/turn-end")
    assert project.turns() == pairs(1)
    project.tool("mh_save", summary="In short.")
    assert "In short." in project.file().read_text()
