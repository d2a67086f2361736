from django.urls import include, path, register_converter

from memorydash.admin import site
from memorydash.web import (
    checkpoints,
    connections,
    dialog,
    error_pages,
    forget,
    given,
    header,
    home,
    maps,
    notes,
    remembering,
    search,
    sign_in,
    sync,
    tab,
)
from memorydash.web.routes import frame, overview, session, sharing
from memorydash.web.routes import home as home_routes

AREAS = (sharing, home_routes, frame, session, overview)
register_converter(tab.AddressConverter, "tab")

handler400 = error_pages.bad_request
handler403 = error_pages.not_allowed
handler404 = error_pages.unknown_address
handler500 = error_pages.server_error

TAB = [
    *(route for area in AREAS for route in area.TAB),
    path("", maps.page, name="tab"),
    path("map/", maps.fragment, name="map"),
    path("pulse/", header.pulse, name="pulse"),
    path("status/", header.status, name="status"),
    path("controls/", header.controls, name="controls"),
    path("save/", header.save_now, name="save"),
    path("pause/", header.pause, name="pause"),
    path("agree/", header.agree, name="agree"),
    path("create-hub/", header.create_hub, name="create-hub"),
    path("switch/", header.switch, name="switch"),
    path("new-checkpoint/", header.new_checkpoint, name="new-checkpoint"),
    path("checkpoints/", checkpoints.tree, name="checkpoints"),
    path("skip/", checkpoints.skip, name="skip"),
    path("dialog/", dialog.view, name="dialog"),
    path("curate/", dialog.curate_exchange, name="curate"),
    path("summary/", dialog.summary, name="summary"),
    path("transcript/", dialog.download, name="transcript"),
    path("given/", given.view, name="given"),
    path("given/<int:receipt>/", given.text, name="given-text"),
    path("preview/", given.try_prompt, name="preview"),
    path("mute/", given.mute, name="mute"),
    path("muted/", given.muted, name="muted"),
    path("notes/", notes.view, name="notes"),
    path("notes/check/", notes.check, name="notes-check"),
    path("notes/save/", notes.save, name="notes-save"),
    path("notes/draft/", remembering.draft, name="notes-draft"),
    path("notes/remember/", remembering.add, name="notes-remember"),
    path("notes/suggestions/", notes.suggested, name="notes-suggestions"),
    path("notes/keep/", notes.keep, name="notes-keep"),
    path("notes/dismiss/", notes.dismiss_suggestion, name="notes-dismiss"),
    path("notes/undo/", notes.undo_note, name="notes-undo"),
    path("search/", search.view, name="search"),
    path("forget/", forget.view, name="forget"),
    path("sync/", sync.view, name="sync"),
    path("sync/run/", sync.run, name="sync-run"),
]

urlpatterns = [
    *(route for area in AREAS for route in area.ROOT),
    path("", home.page, name="home"),
    path("sign-in/", sign_in.redeem, name="sign-in"),
    path("connect/", home.connect, name="connect"),
    path("harnesses/", connections.rows, name="harnesses"),
    path("harnesses/connect/", connections.connect, name="connect-harness"),
    path("harnesses/disconnect/", connections.disconnect, name="disconnect-harness"),
    path("workspaces/add/", home.add, name="add-workspace"),
    path("workspaces/past/", home.past, name="past-projects"),
    path("workspaces/start/", home.start_memory, name="start-memory"),
    path("workspaces/<int:workspace>/import/", home.import_past, name="import"),
    path("<tab:address>/", include(TAB)),
    path("admin/", site.urls),
]
