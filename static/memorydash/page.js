// Messages, requests that the server missed, and the few things that htmx's attributes cannot say.
const toast = document.getElementById('toast')
const RETRY_MS = 1000
// These name the state that they want, so sending one twice, or late, does no harm.
const REPEATABLE = /\/(pause|skip|curate|switch|mute)\/$/
// These are POSTs only because of their size.
const READ_ONLY = /\/(preview|notes\/check)\/$/

// What the person asked for and did not get: `waiting` is sent again, and `dropped` is only reported.
let undone = { waiting: [], dropped: [] }
const missedReads = new Map() // by the element that asked
let trouble = '' // why the server cannot be used now
let message = { text: '' }
let fading
let recovering = false

function showToast() {
  const about = (sentence, label) => sentence.replace('{action}', () => label)
  const text = [
    message.text,
    ...undone.dropped.map(label => about(toast.dataset.dropped, label)),
    ...(trouble ? undone.waiting : []).map(({ label }) => about(toast.dataset.waiting, label)),
    trouble,
  ].filter(Boolean).join(' ')
  if (toast.textContent !== text) toast.textContent = text // or a screen reader would repeat it
  toast.className = message.bad || trouble || undone.dropped.length ? 'bad' : ''
}

function say(text, bad) {
  clearTimeout(fading)
  message = { text, bad }
  showToast()
  if (text && !bad) fading = setTimeout(() => say(''), 5000)
}

// The harness may replace this frame by one on another port, so there it keeps the record; see client.js.
function record(change) {
  undone = { ...undone, ...change }
  if (parent === window) sessionStorage.memorydashUndone = JSON.stringify(undone)
  else parent.postMessage({ undone }, '*')
  showToast()
}

function takeOver(earlier) {
  record(earlier)
  if (undone.waiting.length) recover()
}

// A link to Home opens this window, which from inside a harness is a new one.
if (parent === window) window.name = 'memorydash'
if (parent === window && sessionStorage.memorydashUndone) takeOver(JSON.parse(sessionStorage.memorydashUndone))
addEventListener('message', ({ source, data }) => source === parent && data?.undone && takeOver(data.undone))

function dismiss() {
  record({ dropped: [] })
  say('')
}

toast.addEventListener('click', dismiss)
document.addEventListener('keydown', event => event.key === 'Escape' && dismiss())

document.addEventListener('done', event => {
  say(event.detail.message)
  document.querySelector(':popover-open')?.hidePopover()
})

const onlyReads = ({ verb, path }) => verb === 'get' || READ_ONLY.test(path)
const isRepeat = ({ elt }) => elt === document.body
const subjectOf = ({ path, formData }) => `${path} ${formData.get('id')}`
const except = action => undone.waiting.filter(other => other !== action)
const drop = ({ label }) => record({ dropped: [...new Set([...undone.dropped, label])] })
const actions = new WeakMap() // by the request that carries each

function labelOf({ elt, triggeringEvent }) {
  const control = triggeringEvent?.submitter ?? elt
  return control.ariaLabel ?? control.textContent.trim()
}

document.addEventListener('htmx:beforeRequest', ({ detail: { requestConfig: request, target, xhr } }) => {
  if (onlyReads(request)) {
    // The person has moved on, so an older view must not replace this one.
    if (request.triggeringEvent?.isTrusted) missedReads.forEach((read, elt) => read.target === target && missedReads.delete(elt))
  } else if (isRepeat(request)) {
    actions.set(xhr, undone.waiting.find(({ subject }) => subject === subjectOf(request)))
  } else {
    const values = Object.fromEntries(request.formData)
    const action = { label: labelOf(request), subject: subjectOf(request), path: request.path, values }
    actions.set(xhr, action)
    const others = undone.waiting.filter(({ subject }) => subject !== action.subject)
    record({
      waiting: REPEATABLE.test(action.path) ? [...others, action] : others,
      dropped: undone.dropped.filter(label => label !== action.label),
    })
  }
})

document.addEventListener('htmx:configRequest', ({ detail }) => {
  detail.headers['X-Page-Language'] = document.documentElement.lang
})

// Not an htmx event, since those do not arrive from an element that was redrawn meanwhile.
document.addEventListener('htmx:beforeSend', ({ detail: { requestConfig: request, target, xhr } }) => {
  for (const name of ['load', 'error']) xhr.addEventListener(name, () => settle(request, target, xhr))
})

function settle(request, target, xhr) {
  const action = actions.get(xhr)
  // A repeat goes out only when we are signed in, so a 403 to it is final.
  const missed = xhr.status === 0 || (xhr.status === 403 && !isRepeat(request))
  if (!missed) {
    if (action) record({ waiting: except(action) })
    if (xhr.status < 400) return
    if (action && isRepeat(request)) drop(action) // the person may not be looking by now
    say(xhr.getResponseHeader('content-type')?.startsWith('text/plain') ? xhr.responseText : toast.dataset.failed, true)
    return
  }
  if (onlyReads(request)) missedReads.set(request.elt, { ...request, target })
  else if (!REPEATABLE.test(request.path)) drop(action)
  recover()
}

async function recover() {
  if (recovering) return
  recovering = true
  for (;;) {
    trouble = await findTrouble()
    showToast()
    if (!trouble) await sendAgain()
    if (!trouble && !undone.waiting.length && !missedReads.size) break
    if (trouble === toast.dataset.lost) parent.postMessage('memorydash:lost', '*')
    await new Promise(resolve => setTimeout(resolve, RETRY_MS))
    // After the wait, since the harness answers with a new frame, which may be signed out too.
    if (trouble === toast.dataset.signedOut) parent.postMessage('memorydash:signed-out', '*')
  }
  recovering = false
}

// A new sign-in has a new CSRF token, so this also takes the one that the page would be given now.
async function findTrouble() {
  try {
    const response = await fetch(location.href)
    if (response.status === 403) return toast.dataset.signedOut
    const page = new DOMParser().parseFromString(await response.text(), 'text/html')
    if (page.body.hasAttribute('hx-headers')) document.body.setAttribute('hx-headers', page.body.getAttribute('hx-headers'))
    return ''
  } catch {
    return toast.dataset.lost
  }
}

async function sendAgain() {
  const send = (...request) => htmx.ajax(...request).catch(() => {}) // settle() has dealt with the failure
  for (const action of undone.waiting) {
    if (undone.waiting.includes(action)) await send('post', action.path, { source: document.body, values: action.values, swap: 'none' })
  }
  const reads = [...missedReads.values()]
  missedReads.clear()
  for (const { verb, path, elt } of reads) if (elt.isConnected) send(verb, path, { source: elt })
}

// The autofocus attribute is blocked inside the harness's frame.
document.addEventListener('toggle', ({ target }) => target.matches(':popover-open:not(:focus-within)') && target.elements[0].focus(), true)
