// Messages, and the few things that htmx's attributes cannot say.
const toast = document.getElementById('toast')
let fading

function say(message, bad) {
  clearTimeout(fading)
  toast.textContent = message
  toast.className = bad ? 'bad' : ''
  if (!bad) fading = setTimeout(() => say('', true), 5000)
}

toast.addEventListener('click', () => say(''))
document.addEventListener('keydown', event => event.key === 'Escape' && say(''))

document.addEventListener('done', event => {
  say(event.detail.message)
  document.querySelector(':popover-open')?.hidePopover()
})

document.addEventListener('htmx:responseError', ({ detail: { xhr } }) => {
  say(xhr.getResponseHeader('content-type')?.startsWith('text/plain') ? xhr.responseText : toast.dataset.failed, true)
  if (xhr.status === 403) parent.postMessage('memorydash:signed-out', '*')
})

document.addEventListener('htmx:sendError', () => {
  say(toast.dataset.lost, true)
  parent.postMessage('memorydash:lost', '*')
})

document.addEventListener('htmx:afterRequest', ({ detail }) => {
  if (detail.successful && toast.textContent === toast.dataset.lost) say('')
  if (detail.successful && detail.elt.matches('nav a')) {
    for (const link of document.querySelectorAll('nav a')) link.ariaCurrent = link === detail.elt ? 'page' : null
  }
})

// The autofocus attribute is blocked inside the harness's frame.
document.addEventListener('toggle', ({ target }) => target.matches(':popover-open') && target.elements[0].focus(), true)
document.addEventListener('htmx:afterSettle', ({ target }) => target.querySelector('[type=search]')?.focus())

const hasUnsavedNote = () => {
  const note = document.getElementById('note')
  return note && (note.value !== note.defaultValue || 'unsaved' in note.dataset)
}
document.addEventListener('htmx:confirm', event => {
  if (event.detail.elt.matches('a') && hasUnsavedNote() && !confirm(toast.dataset.unsaved)) event.preventDefault()
})
addEventListener('beforeunload', event => hasUnsavedNote() && event.preventDefault())
