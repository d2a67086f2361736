"""What was last done to a file that a prompt names."""

from pathlib import PurePosixPath

import numpy as np

from memorydash.dialog.work import QUOTED
from memorydash.search.edits import is_path_of
from memorydash.search.passages import Kind
from memorydash.search.ranking import Ranking
from memorydash.search.scoring import best_of
from memorydash.search.terms import subject_terms
from memorydash.search.view import View

EDITS_COMPARED = 60
ABOUT_THE_FILE, CLOSING, FROM_THE_EDIT_BEFORE = 6, 5, 3  # passages


def last_edit(ranking: Ranking, name: str, prompt: str) -> list[int]:
    """Places, the most telling first: of the last edit's exchange, then a few of the edit before."""
    view = ranking.view
    if not (edits := view.edits(name)).size:
        return []
    latest = _of_the_file_meant(view, edits[ranking.allows(edits)][-EDITS_COMPARED:].tolist(), name, prompt)[:-3:-1]
    told = [_told_of(ranking, edit) for edit in latest]
    return [*told[0], *(place for more in told[1:] for place in more[:FROM_THE_EDIT_BEFORE])] if told else []


def _of_the_file_meant(view: View, edits: list[int], name: str, prompt: str) -> list[int]:
    """Several folders may have a file of that name, and the rest of the prompt may say which."""
    words = [word for word in subject_terms(prompt.replace(name, " ")) if len(word) > 2]
    fit = {}
    for edit, record in view.passages(edits).items():
        paths = (path for path in QUOTED.findall(record.text) if PurePosixPath(name).name.lower() in path.lower())
        folders = [str(PurePosixPath(path).parent).lower() for path in paths if is_path_of(name, path)]
        fit[edit] = max((sum(word in folder for word in words) for folder in folders), default=0)
    best = max(fit.values(), default=0)
    return [edit for edit in edits if fit[edit] == best]


def _told_of(ranking: Ranking, edit: int) -> list[int]:
    """An answer ends with its account of the work, in which a passage that names the file opens that file's part."""
    view = ranking.view
    span, said = view.span(edit), view.said(edit)
    prose = ranking.score(np.arange(span.start, span.stop)) * (view.kind[span] != Kind.CHANGED)
    best = [span.start + at for at in best_of(prose, ABOUT_THE_FILE).tolist()]
    following = [place + 1 for place in best[:3] if place + 1 in said]
    return list(dict.fromkeys([*best[:1], edit, span.start, *best[1:3], *following, *said[::-1][:CLOSING], *best[3:]]))
