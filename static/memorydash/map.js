// Tells the server while the map is on screen and when it is used, so that the pool stops the one that is least wanted.
const REPORT_MS = 2000
const map = document.getElementById('map')
const tab = crypto.randomUUID()
let wasWanted = false
let editingIn // the frame, while an editor is open in it

// Stopping a map would lose what was typed in its editor, so such a map is wanted even while hidden.
const isWanted = () => (!document.hidden && map.offsetParent !== null) || Boolean(editingIn?.isConnected)

function report(what) {
  const address = map.querySelector('iframe')?.dataset.reportTo
  // The pulse notices a server that is down, and says so.
  if (address) fetch(`${address}?${new URLSearchParams({ tab, report: what })}`, { keepalive: true }).catch(() => {})
}

function reportChange() {
  if (isWanted() === wasWanted) return
  wasWanted = !wasWanted
  report(wasWanted ? 'used' : 'hidden')
  if (wasWanted) htmx.trigger(document.body, 'map-shown')
}

new ResizeObserver(reportChange).observe(map)
document.addEventListener('visibilitychange', reportChange)
addEventListener('pagehide', () => wasWanted && report('hidden'))
setInterval(() => isWanted() && report('shown'), REPORT_MS)
map.addEventListener('htmx:afterSettle', () => isWanted() && report('shown'))
map.addEventListener('htmx:configRequest', ({ detail }) => { if (!isWanted()) detail.parameters.hidden = 'yes' })

// From follow.js, inside the map.
addEventListener('message', ({ source, data }) => {
  const frame = map.querySelector('iframe')
  if (!frame || source !== frame.contentWindow) return
  if (data === 'memorydash:used') report('used')
  if (data === 'memorydash:editing') editingIn = frame
  if (data === 'memorydash:not-editing') editingIn = undefined
})
