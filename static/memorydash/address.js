// Gives each view an address, and follows Back and Forward. htmx's own history would reload the page, and the Map with it.
export const view = document.getElementById('view')

// One spelling for each view, without what the harness adds or what a form leaves empty.
export function addressOf(url) {
  const { pathname, searchParams } = new URL(url, location.href)
  const query = new URLSearchParams([...searchParams].filter(([name, value]) => value && name !== 'theme' && name !== 'lang'))
  query.sort()
  return query.size ? `${pathname}?${query}` : pathname
}

// The address of what is drawn. After Back, the location is ahead of it until the answer comes.
export let shown = addressOf(location.href)

// By request, how the person came to what it drew: 'link', 'pager' or 'history'. A mere redraw has no entry.
export const arrivals = new WeakMap()

const sentFrom = new WeakMap() // by request
let lastAsked // the request for the view that the person asked for last

export const isDone = xhr => 'done' in JSON.parse(xhr.getResponseHeader('HX-Trigger') ?? '{}')

function arrivalBy({ elt, verb }, target) {
  if (verb !== 'get') return undefined
  if (elt === view) return 'history'
  if (elt.matches('#view .pager a')) return 'pager'
  // The body asks on behalf of an HX-Location header.
  return target === view && elt.matches('a, button, body') ? 'link' : undefined
}

function moveTo(url, { replace }) {
  shown = addressOf(url)
  if (shown !== addressOf(location.href)) history[replace ? 'replaceState' : 'pushState'](null, '', shown + new URL(url, location.href).hash)
  tellHarness()
}

const tellHarness = () => parent === window || parent.postMessage({ address: shown }, '*')
tellHarness()

document.addEventListener('htmx:beforeSend', ({ detail: { requestConfig, target, xhr } }) => {
  sentFrom.set(xhr, shown)
  const arrival = arrivalBy(requestConfig, target)
  if (!arrival) return
  arrivals.set(lastAsked = xhr, arrival)
  if (arrival !== 'history') history.replaceState({ scroll: view.scrollTop }, '')
})

// A late answer must not take the person back to a view that they left, unless it says that a change failed.
function isLate({ requestConfig: { verb }, target, xhr }) {
  if (arrivals.has(xhr)) return xhr !== lastAsked
  return target === view && sentFrom.get(xhr) !== shown && (verb === 'get' || isDone(xhr))
}

// Captured, so that the other scripts see whether there will be a swap.
document.addEventListener('htmx:beforeSwap', ({ detail }) => {
  if (isLate(detail)) detail.shouldSwap = false
  if (!detail.shouldSwap || !view.contains(detail.target)) return
  const { requestConfig: { elt, verb }, pathInfo, target, xhr } = detail
  const name = xhr.getResponseHeader('Memorydash-View')
  if (name) for (const link of document.querySelectorAll('.tab > nav a')) link.ariaCurrent = link.id === `to-${name}` ? 'page' : null

  const answeredAt = url => new URL(url, location.href).pathname === new URL(xhr.responseURL).pathname
  const isQuery = verb === 'get' && elt.matches('form') && (target === view || answeredAt(shown))
  if (arrivals.has(xhr)) moveTo(xhr.responseURL + (elt.hash ?? ''), { replace: elt === view })
  else if (isQuery || (target === view && !answeredAt(pathInfo.finalRequestPath))) moveTo(xhr.responseURL, { replace: true })
  else if (target === view && sentFrom.get(xhr) !== shown) moveTo(sentFrom.get(xhr), { replace: false })
}, true)

// hx-push-url, hx-replace-url and their headers.
document.addEventListener('htmx:beforeHistoryUpdate', ({ detail: { history: { type, path } } }) => moveTo(path, { replace: type === 'replace' }))

addEventListener('popstate', () => {
  lastAsked = undefined
  // page.js reports a failure.
  if (addressOf(location.href) !== shown) htmx.ajax('get', addressOf(location.href), { source: view, target: view }).catch(() => {})
})

// An entry of the history may name what has since been deleted. Its own page says so.
view.addEventListener('htmx:responseError', ({ target, detail }) => target === view && detail.xhr.status === 404 && location.reload())
