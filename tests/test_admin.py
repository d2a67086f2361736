import pytest
from django.forms import model_to_dict

from memorydash.maps.pool import pool
from memorydash.models import OVERRIDABLE, Configuration, Workspace

CHANGE = "/admin/memorydash/configuration/1/change/"


def form(**changes):
    return {key: value for key, value in (model_to_dict(Configuration()) | changes).items() if value is not None}


def test_every_setting_is_shown_with_its_help(person):
    page = person.get("/admin/memorydash/configuration/", follow=True).text
    for field in Configuration._meta.fields[1:]:
        assert f'id="id_{field.name}_helptext"' in page
    page = person.get("/admin/memorydash/workspace/add/").text
    assert all(f'name="{name}"' in page for name in (*OVERRIDABLE, "paused", "hub_path", "notes_folder"))


def test_a_change_applies_at_once(person, project):
    project.note("MEMORY.md", "Rule.")
    assert project.start()["text"]
    assert person.post(CHANGE, form(load_at_start=False)).status_code == 302
    assert not project.start()["text"]


@pytest.mark.parametrize(
    "change",
    [{"pool_size": 0}, {"recall_share": 101}, {"notes_budget": -1}, {"port_range": "9000-80"}, {"port_range": "x"}],
)
def test_a_bad_value_is_refused(person, change):
    assert list(person.post(CHANGE, form(**change)).context["adminform"].form.errors) == list(change)
    assert not Configuration.objects.exists()


def test_a_workspace_is_stored_by_its_resolved_path_and_its_pause_outlives_it(person, project):
    assert "whole path" in person.post("/admin/memorydash/workspace/add/", {"path": "shop"}).text
    person.post("/admin/memorydash/workspace/add/", {"path": f"{project.path}/../shop/", "paused": "on"})
    workspace = Workspace.objects.get(path=str(project.path))
    assert person.post(f"/admin/memorydash/workspace/{workspace.pk}/delete/", {"post": "yes"}).status_code == 302
    assert "paused" in project.refused("/tools/mh_list")


def test_running_maps_are_listed_and_can_be_stopped(person, project):
    project.start("s1")
    person.get("/sessions/s1/map/")
    [child] = pool.running()
    page = person.get("/admin/maps/").text
    assert all(text in page for text in (str(project.hub), str(child.port), " MB"))
    person.post("/admin/maps/", {"hub": str(project.hub)})
    assert not child.alive
    assert "Resume" in person.get("/sessions/s1/map/?auto").text


def test_two_workspaces_with_one_hub_and_other_options_do_not_fight_over_the_map(person, new_project, configure):
    one, other = new_project("one"), new_project("other", hub=False)
    configure(other, hub_path=str(one.hub), map_read_only=True)
    for project in (one, other):
        project.start(project.path.name)
        assert "<iframe" in person.get(f"/sessions/{project.path.name}/map/").text
    assert "Resume" in person.get("/sessions/one/map/?auto").text


@pytest.mark.parametrize(
    "change", [{"hub_path": "/no/such/hub"}, {"hub_path": "."}, {"notes_folder": "no/such"}, {"path": "/no/such"}]
)
def test_a_path_that_leads_nowhere_is_refused(person, project, change):
    response = person.post("/admin/memorydash/workspace/add/", {"path": str(project.path)} | change)
    assert list(response.context["adminform"].form.errors) == list(change)
    assert not Workspace.objects.exists()


def test_a_hub_path_may_be_relative(person, new_project):
    values = {"path": str(new_project("other", hub=False).path), "hub_path": f"../{new_project().path.name}/.memoryhub"}
    assert person.post("/admin/memorydash/workspace/add/", values).status_code == 302


def test_a_hub_that_has_gone_since_stops_no_other_change(person, project, configure):
    configure(project, hub_path="/unplugged/.memoryhub")
    values = {"path": str(project.path), "hub_path": "/unplugged/.memoryhub", "notes_budget": 5}
    person.post(f"/admin/memorydash/workspace/{Workspace.objects.get().pk}/change/", values)
    assert Workspace.objects.get().notes_budget == 5


def test_an_inherited_setting_shows_the_value_that_applies(person, configure):
    configure(checkpoint_budget=7000, mask_secrets=False)
    page = person.get("/admin/memorydash/workspace/add/")
    shown = page.context["adminform"].form
    for name, value in {"checkpoint_budget": "7,000", "mask_secrets": "off", "recall_scope": "The whole hub"}.items():
        assert f"As for all workspaces: {value}" in str(shown[name])
    assert "Unknown" not in page.text


def test_the_way_back_names_the_dashboard(person):
    page = person.get("/admin/").text
    assert ('<a href="/">← Back to the dashboard</a>' in page, "View site" in page) == (True, False)
