// Where the page is scrolled to, and what has the focus, when a view or a result opens.
import { arrivals, view } from './address.js'
import { focusOn } from './redraws.js'

const match = () => view.querySelector('#match')
const wanted = () => match() ?? document.getElementById(location.hash.slice(1)) ?? view.querySelector('.wanted')

function reveal(element) {
  for (let details = element; (details = details.parentElement.closest('details'));) details.open = true
  element.scrollIntoView({ block: element.offsetHeight < view.clientHeight / 2 && element === match() ? 'center' : 'start' })
  focusOn(element)
}

function arrive(how, target) {
  // htmx has passed the focus to what has the link's id: itself in a menu, or a field of the form that it opened.
  if (how === 'link' && !match() && document.activeElement.matches('#view *')) return
  const scroll = how === 'history' ? history.state?.scroll : undefined
  if (wanted() && scroll === undefined) return reveal(wanted())
  view.scrollTop = scroll ?? 0
  if (!view.childElementCount) return // the Map is not in the view
  focusOn(wanted() ?? target.querySelector('[type=search], h2, textarea[id]') ?? target)
}

let hadMatch
document.addEventListener('htmx:beforeSwap', () => { hadMatch = Boolean(match()) })

// After the task, in which htmx goes on to scroll as its attributes say.
document.addEventListener('htmx:afterSettle', ({ detail: { target, xhr } }) => queueMicrotask(() => {
  if (arrivals.has(xhr)) arrive(arrivals.get(xhr), target.isConnected ? target : view)
  else if (match() && !hadMatch) reveal(match())
}))

if (wanted()) reveal(wanted())
