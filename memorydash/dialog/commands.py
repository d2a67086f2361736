"""What is worth keeping of a shell command: the commit that it made, or the line that tells why it failed."""

import re

from memorydash.dialog.work import NO_WORK, Failure, Work

LONGEST = 2000  # of a line, before it is masked and shortened
SEARCHED = 20_000  # characters at each end of an output
HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *\\?['"]?(\w+).*\n(?P<text>(?s:.*?)(?:^\t*\1$|\Z))""", re.MULTILINE)
QUOTED = re.compile(r"""(?P<text>\\.|"(?:[^"\\]|\\.)*+"?|'[^']*+'?|(?<!\S)#[^\n]*)""", re.DOTALL)
GIT_COMMIT = re.compile(r"(?:^|[;&|(\n]) *(?:\w+=\S* +)*git(?: +-[cC] +\S+)* +commit\b(?![^\n;&|]*--dry-run)")
COMMIT_MADE = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)", re.MULTILINE)
NOT_COMMITTED = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit|fatal: )", re.MULTILINE)
MESSAGE = re.compile(
    r"""\s(?:-\w*m|--message)[= ]*(?:"\$\(cat\s*<<.*\n\s*(.+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([^\s;&|]+))"""
    r"""|\s-\w*F\s*-\s*<<.*\n\s*(.+)"""
)
STEP_END = re.compile(r"&&|\|\||[;\n]")
# Commands that answer "no" by failing, and print what files hold.
LOOKS = re.compile(r"(?:[er]?grep|rg|diff|cmp|test|\[|which|cat(?! *[<>])|head|tail|sed -n|git (?:diff|grep|show))\s")
ONLY_FILTERS = re.compile(rf"(?:{LOOKS.pattern}[^|]*)(?:\|\s*(?:{LOOKS.pattern}|head|tail|sort|uniq|wc|cut)[^|]*)*")
COMPLAINT = re.compile(r"^fatal: |^[\w():-]+: .*(?:No such file|Permission denied|not found|Is a directory)")
ERRORS = [  # the most telling first
    re.compile(pattern)
    for pattern in (
        r"^(?:E\s+)?(?:[\w.]*(?:Error|Exception)\b|panic|fatal(?: error)?|error)(?:\[\w+\])?: \S",
        r"^\S+[:(]\d+(?:[:,]\d+)?\)?: (?!warning|note|in \w+$)\S.*\s",
        r"^(?:--- )?FAIL(?:ED)?\b.",
        r"(?i)\b(?:errors?|fail(?:ed|ure)?|cannot|can't|denied|not found|no such|invalid|refused|timed out)\b"
        r"|错误|失败",
    )
]


def work_of_command(command: str, output: str, errors: str, *, failed: bool) -> Work:
    """`output` and `errors` are its two streams."""
    commits = _commits(command, f"{_ends(output)}\n{_ends(errors)}", failed=failed)
    if not failed:
        return Work(commits=commits)
    # Later lines may be a here-document, and so a file's content.
    first, *rest = command.strip().split("\n", 1)
    shown = first[:LONGEST] + (" …" if rest else "")
    steps = [step for step in map(str.strip, STEP_END.split(_bare(command))) if step and not step.startswith("cd ")]
    printed, complaints = _lines(output), _lines(errors)
    if any(map(LOOKS.match, steps)):
        printed = list(filter(COMPLAINT.match, printed))  # any other line may be a file's
    if all(map(ONLY_FILTERS.fullmatch, steps)) and not any(map(COMPLAINT.match, complaints + printed)):
        return NO_WORK
    return Work(commits=commits, failures=(Failure(shown, _telling_line(printed, complaints)),))


def _bare(command: str) -> str:
    """Of the same length, with what is only text to the shell blanked out."""

    def blanked(found: re.Match[str]) -> str:
        return found[0].removesuffix(found["text"]) + "_" * len(found["text"])

    return QUOTED.sub(blanked, HERE_DOCUMENT.sub(blanked, command.replace("\\\n", "  "))).replace("\t", " ")


def _commits(command: str, output: str, *, failed: bool) -> tuple[str, ...]:
    if "commit" not in command or not (call := GIT_COMMIT.search(_bare(command))):
        return ()
    if made := COMMIT_MADE.findall(output):
        return tuple(f"{commit} {subject[:LONGEST]}" for commit, subject in made)
    if failed or NOT_COMMITTED.search(output):
        return ()
    message = MESSAGE.search(command, call.end())  # git was quiet
    return (next(filter(None, message.groups()))[:LONGEST],) if message else ("(no message given)",)


def _telling_line(output: list[str], errors: list[str]) -> str:
    for pattern in ERRORS:
        if line := next(filter(pattern.search, errors + output), None):
            return line
    # The last of many lines of output is as likely to be something that was printed before the failure.
    return errors[-1] if errors else output[0] if len(output) == 1 else ""


def _lines(text: str) -> list[str]:
    plain = re.sub(r"\x1b\[[\d;]*[a-zA-Z]", "", _ends(text))
    return [line.strip()[:LONGEST] for line in plain.splitlines() if line.strip()]


def _ends(text: str) -> str:
    if len(text) <= 2 * SEARCHED:
        return text
    return text[:SEARCHED].rpartition("\n")[0] + "\n" + text[-SEARCHED:].partition("\n")[2]
