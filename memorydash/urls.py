from django.urls import include, path, register_converter

from memorydash.admin import site
from memorydash.web import checkpoints, dialog, given, header, home, maps, notes, search, sign_in, sync, tab

register_converter(tab.SessionIdConverter, "session")

# The Memory tab, for a session or for a workspace with none.
TAB = [
    path("map/", maps.fragment),
    path("pulse/", header.pulse),
    path("status/", header.status),
    path("controls/", header.controls),
    path("save/", header.save_now),
    path("pause/", header.pause),
    path("agree/", header.agree),
    path("create-hub/", header.create_hub),
    path("switch/", header.switch),
    path("new-checkpoint/", header.new_checkpoint),
    path("checkpoints/", checkpoints.tree),
    path("saved/", checkpoints.saved),
    path("skip/", checkpoints.skip),
    path("dialog/", dialog.view),
    path("curate/", dialog.curate_exchange),
    path("transcript/", dialog.download),
    path("given/", given.view),
    path("given/<int:receipt>/", given.text),
    path("preview/", given.next_session),
    path("notes/", notes.view),
    path("notes/check/", notes.check),
    path("notes/save/", notes.save),
    path("search/", search.view),
    path("sync/", sync.view),
    path("sync/run/", sync.run),
]

urlpatterns = [
    path("", home.page, name="home"),
    path("sign-in/", sign_in.redeem),
    path("health/", home.health, name="health"),
    path("connect/", home.connect, name="connect"),
    path("workspaces/add/", home.add, name="add-workspace"),
    path("workspaces/<int:workspace>/import/", home.import_past, name="import"),
    path("workspaces/<int:workspace>/", maps.page, name="workspace"),
    path("workspaces/<int:workspace>/", include(TAB)),
    path("sessions/<session:session>/", maps.page, name="session"),
    path("sessions/<session:session>/", include(TAB)),
    path("admin/", site.urls),
]
