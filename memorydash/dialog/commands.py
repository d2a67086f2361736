"""What is worth keeping of a shell command: the commit that it made, or the line that tells why it failed."""

import re

from memorydash.dialog.work import Failure, Work

LONGEST = 2000  # of a line, before it is masked and shortened
SEARCHED = 20_000  # characters at each end of an output
GIT_COMMIT = re.compile(r"(?:^|[;&|(\n]\s*)(?:\w+=\S*\s+)*git(?:\s+-[cC]\s+\S+)*\s+commit\b(?![^\n;&|]*--dry-run)")
COMMIT_MADE = re.compile(r"^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.+)", re.MULTILINE)
NOTHING_COMMITTED = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.MULTILINE)
MESSAGE = re.compile(
    r"""\s(?:-\w*m|--message)[= ]*(?:"\$\(cat\s*<<.*\n\s*(.+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([^\s;&|]+))"""
    r"""|\s-F\s*-\s*<<.*\n\s*(.+)"""
)
# Commands that answer "no" by failing, and print what files hold.
LOOKS = r"[er]?grep|rg|diff|cmp|test|\[|which|cat|head|tail|sed -n|git (?:diff|grep)"
ONLY_LOOKS = re.compile(rf"""\s*(?:cd \S+\s*&&\s*)?(?:{LOOKS})\s(?:"[^"]*"|'[^']*'|>&|[^;&|\n"'<])*+""")
COMPLAINT = re.compile(r"^[\w-]+: .*(?:No such file|Permission denied|not found|Is a directory)")
ERRORS = [  # the most telling first
    re.compile(pattern)
    for pattern in (
        r"^(?:E\s+)?(?:[\w.]*(?:Error|Exception)\b|panic|fatal(?: error)?|error)(?:\[\w+\])?: \S",
        r"^\S+[:(]\d+(?:[:,]\d+)?\)?: (?!warning|note|in \w+$)\S.*\s",
        r"^(?:--- )?FAIL(?:ED)?\b",
        r"(?i)\b(?:errors?|fail(?:ed|ure)?|cannot|can't|denied|not found|no such|invalid|refused|timed out)\b"
        r"|错误|失败",
    )
]


def work_of_command(command: str, output: str, errors: str, *, failed: bool) -> Work:
    """`output` and `errors` are its two streams."""
    commits = _commits(command, _ends(output), failed=failed)
    if not failed:
        return Work(commits=commits)
    # Later lines may be a here-document, and so a file's content.
    first, *rest = command.strip().split("\n", 1)
    shown = first[:LONGEST] + (" …" if rest else "")
    if ONLY_LOOKS.fullmatch(command.strip()):
        complaint = next(filter(COMPLAINT.match, _lines(errors) + _lines(output)), None)
        return Work(failures=(Failure(shown, complaint),) if complaint else ())
    return Work(commits=commits, failures=(Failure(shown, _telling_line(_lines(output), _lines(errors))),))


def _commits(command: str, output: str, *, failed: bool) -> tuple[str, ...]:
    if "commit" not in command or not (call := GIT_COMMIT.search(command)):
        return ()
    if made := COMMIT_MADE.findall(output):
        return tuple(f"{commit} {subject[:LONGEST]}" for commit, subject in made)
    if failed or NOTHING_COMMITTED.search(output):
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
