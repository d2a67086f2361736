"""The ways in which a crash, a cleaner or a sync tool damages a hub's git data."""

import shutil


def loose(project, revision):
    name = project.git("rev-parse", revision).strip()
    return project.hub / ".git/objects" / name[:2] / name[2:]


def overwrite(path, data):
    path.chmod(0o644)
    path.write_bytes(data)


def empty_head_commit(project):
    overwrite(loose(project, "HEAD"), b"")


def remove_objects(project):
    for folder in project.hub.glob(".git/objects/*"):
        shutil.rmtree(folder)


def cut_pack(project):
    project.git("gc", "-q")
    [pack] = project.hub.glob(".git/objects/pack/*.pack")
    overwrite(pack, pack.read_bytes()[: pack.stat().st_size // 2])


def _session_blob(project, commit):
    return loose(project, f"{commit}:{project.file().relative_to(project.hub)}")


def _garble_config(project):
    with (project.hub / ".git/config").open("ab") as config:
        config.write(b"\0\0\0\n[broken\n")


# The history outlasts these.
SLIGHT = {
    "corrupt index": lambda project: overwrite(project.hub / ".git/index", b"junk" * 40),
    "no index": lambda project: (project.hub / ".git/index").unlink(),
    "empty HEAD": lambda project: overwrite(project.hub / ".git/HEAD", b""),
    "empty branch": lambda project: overwrite(project.hub / ".git/refs/heads/main", b""),
    "no branch": lambda project: (project.hub / ".git/refs/heads/main").unlink(),
    "empty file object": lambda project: overwrite(_session_blob(project, "HEAD"), b""),
    "no tree": lambda project: loose(project, "HEAD^{tree}").unlink(),
    "garbled config": _garble_config,
}
GRAVE = {
    "empty commit": empty_head_commit,
    "no old version": lambda project: _session_blob(project, "HEAD~1").unlink(),
    "no objects": remove_objects,
    "cut pack": cut_pack,
    "no .git": lambda project: shutil.rmtree(project.hub / ".git"),
}
DAMAGE = SLIGHT | GRAVE
