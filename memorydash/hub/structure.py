"""Changes to a hub's shape: creating it, its checkpoints, the current one, and skips."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from tomllib import TOMLDecodeError

from django.utils.translation import gettext as _
from memoryhub import checkpoint as mh
from memoryhub import git as mh_git
from memoryhub import hub as mh_hub
from memoryhub import templates

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.hub.catalog import Catalog, read_catalog
from memorydash.hub.git import Git
from memorydash.hub.lists import SKIPS, STAGES
from memorydash.hub.writer import Change, Writer, writing
from memorydash.presence import exists, is_link, is_taken

FIRST_CHECKPOINT = "main"
FIRST_FILES = {".gitignore": b"/current\n", "README.md": mh_hub.HUB_README.encode()}


def create_hub(root: Path, timeout: float, first_checkpoint: str | None = None) -> Path:
    with new_hub(root, timeout) as draft, writing(draft, timeout) as writer:
        if first_checkpoint:
            create_checkpoint(writer, first_checkpoint)
    return root / str(mh_hub.HUB_DIR)


@contextmanager
def new_hub(root: Path, timeout: float) -> Iterator[Path]:
    """What `mh init` makes, for the caller to fill. Unlike it, this never adopts a folder that a repository shipped."""
    hub = root / mh_hub.HUB_DIR
    _require_absent(hub)
    # Built aside and moved into place, so that neither a failure nor a kill leaves half a hub.
    with TemporaryDirectory(prefix=".memorydash-new-hub-", dir=root) as scratch:
        Path(scratch, ".gitignore").write_text("*\n")
        draft = Path(scratch, "hub")
        draft.mkdir()
        Git(draft, timeout).run("init", "--quiet", "--initial-branch=main")
        with writing(draft, timeout) as writer:
            writer.commit("mh: init hub", [Change(draft / name, data, None) for name, data in FIRST_FILES.items()])
        yield draft
        mh_git.exclude(root, mh_hub.EXCLUDE_LINE)
        _require_absent(hub)
        draft.rename(hub)
    with suppress(OSError, TOMLDecodeError):  # only `mh hubs` reads this list
        mh_hub.write_registry([*mh_hub.read_registry(), str(hub)])


def create_checkpoint(writer: Writer, name: str | None, under: str | None = None, at: str | None = None) -> str:
    """Create it as `mh checkpoint` would, and make it current."""
    hub, catalog = writer.hub, read_catalog(writer.hub)
    if name and not under and "." in name and catalog.find(name.rpartition(".")[0]):
        under, _dot, name = name.rpartition(".")
    parent = catalog.named(under) if under else None
    if parent and (at or not name):
        raise Refusal(_("A sub-checkpoint needs a name, and stays at its parent's stage."))
    changes = []
    with _as_refusal():
        leaf = mh.slugify(name or (mh.next_at(hub, at) if at else _next_stage(hub)))
        full_name = f"{parent.name}.{leaf}" if parent else leaf
        if at and mh.slugify(at) != mh.stage_of(hub, full_name):
            stages = mh.read_stages(hub) | {full_name: mh.slugify(at)}
            changes.append(_rewrite(mh.stages_path(hub), STAGES.render(stages.items())))
    if catalog.find(full_name):
        raise Refusal(_("The checkpoint “%s” already exists. Choose another name.") % full_name, 409)

    home = Path(parent.path) if parent else mh.checkpoints_dir(hub)
    if is_link(home):
        raise Refusal(_("%s is outside the hub, and is not written.") % home, 409)
    folder = home / f"{_next_stamp(catalog)}_{leaf}"
    folder.mkdir(parents=True)
    try:
        writer.commit(f"checkpoint: {full_name}", changes, empty=True)
    except Refusal, OSError:
        folder.rmdir()
        raise
    set_current(writer, full_name)
    return full_name


def set_current(writer: Writer, name: str) -> None:
    checkpoint = read_catalog(writer.hub).named(name)
    write_atomically(writer.hub / "current", f"{checkpoint.name}\n".encode(), scratch=writer.private)


def set_skipped(writer: Writer, session_id: str, *, skipped: bool) -> None:
    catalog = read_catalog(writer.hub)
    name = catalog.session(session_id).id
    skips = catalog.skips | {name} if skipped else catalog.skips - {name}
    writer.commit(f"curate: {'skip' if skipped else 'unskip'} {name}", [skip_list(catalog, skips)])


def skip_list(catalog: Catalog, skips: Iterable[str]) -> Change:
    if "skip.toml" in catalog.broken:
        raise Refusal(catalog.broken["skip.toml"], 409)
    return _rewrite(mh.skip_path(catalog.hub), SKIPS.render((name,) for name in skips))


def _require_absent(hub: Path) -> None:
    if is_taken(hub):
        raise Refusal(_("%s already exists.") % hub, 409)


def _next_stage(hub: Path) -> str:
    progress = templates.progress(hub)
    if not progress or not progress["next"]:
        raise Refusal(_("Give the checkpoint a name: this hub has no stage template with a stage left."))
    return str(progress["next"])


def _next_stamp(catalog: Catalog) -> str:
    """Stamps order the checkpoints, so each is later than the last whatever the clock says."""
    moment = datetime.now()
    if catalog.checkpoints:
        with suppress(ValueError):
            last = datetime.strptime(catalog.checkpoints[-1].created, mh.CKPT_STAMP_FMT)
            moment = max(moment, last + timedelta(seconds=1))
    return moment.strftime(mh.CKPT_STAMP_FMT)


def _rewrite(path: Path, text: str) -> Change:
    return Change(path, text.encode(), path.read_bytes() if exists(path) else None)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (mh_hub.MhError, TOMLDecodeError, UnicodeError) as error:
        raise Refusal(_("The checkpoint cannot be created: %s.") % error) from error
