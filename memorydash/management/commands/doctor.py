from typing import Any

from django.core.management.base import CommandError

from memorydash.checks import examine
from memorydash.management import base


class Command(base.Command):
    help = "Check the set-up and say how to mend each problem."
    needs_database = False  # it reports on the state folder as it finds it

    def handle(self, **_: Any) -> None:
        findings = examine()
        for finding in findings:
            label = "PROBLEM" if finding.is_serious() else "warning" if finding.hint else "ok"
            self.stdout.write(f"{label:<8} {finding.msg}" + (f"\n{'':<8} {finding.hint}" if finding.hint else ""))
        if serious := sum(finding.is_serious() for finding in findings):
            raise CommandError(f"{serious} to mend.")
