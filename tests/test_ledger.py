"""A ledger that cannot be trusted stops the save, since it may be all that keeps an exchange out."""

import json

import pytest

from tests.support.project import pairs
from tests.support.records import exchange_id


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda values: json.dumps(values | {"unknown": 1}), "damaged"),
        (lambda values: json.dumps(values | {"seen": [1]}), "damaged"),
        (lambda values: json.dumps(values | {"left_out": 7}), "damaged"),
        (lambda values: json.dumps(values | {"format": "two"}), "damaged"),
        (lambda values: json.dumps({"folded": [[]]}), "damaged"),
        (lambda values: "[]", "damaged"),
        (lambda values: "null", "damaged"),
        (lambda values: json.dumps(values)[:20], "damaged"),
        (lambda values: json.dumps(values | {"format": 99}), "newer memorydash"),
    ],
    ids=range(9),
)
def test_a_damaged_or_newer_ledger_is_refused_by_name(project, person, damage, cause):
    log = project.log().chat(1)
    project.save()
    log.chat(2)
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "no"})
    [ledger] = project.hub.glob(".git/memorydash/sessions/*.json")
    ledger.write_text(damage(json.loads(ledger.read_text())))
    error = project.refused("/hooks/turn-end")
    assert (cause in error, ledger.name in error) == (True, True)
    assert project.turns() == pairs(1)
    assert cause in person.get("/sessions/s1/").text
