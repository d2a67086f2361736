// A redraw leaves the person where they were: the focus, the caret, selected text, and what was open.
import { arrivals, view } from './address.js'
import './drafts.js' // first, so that a field has its text back before its caret
import { describeSelection, selectAgain } from './selection.js'

const CONTROLS = 'a, button, input, select, summary, textarea'
const before = new WeakMap() // by request

export function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1
  element.focus({ preventScroll: true })
}

// Two controls are the same if they do the same. By place alone, a second Enter could press another row's button.
function purposeOf(control) {
  const hidden = [...control.form?.querySelectorAll('[type=hidden]') ?? []].map(input => input.value)
  const names = ['name', 'href', 'hx-get', 'hx-post', 'hx-vals'].map(name => control.getAttribute(name))
  return JSON.stringify([control.tagName, names, control.matches('a, button') && [control.value, control.textContent, hidden]])
}

const twinsIn = (element, purpose) => [...element.querySelectorAll(CONTROLS)].filter(control => purposeOf(control) === purpose)

function describeFocus(element) {
  const ids = [] // of what holds it, innermost first
  for (let holder = element; (holder = holder.parentElement?.closest('[id]'));) ids.push(holder.id)
  const purpose = purposeOf(element)
  const { selectionStart, selectionEnd, selectionDirection, scrollTop } = element
  const twin = twinsIn(document.getElementById(ids[0]) ?? document.body, purpose).indexOf(element)
  return { element, ids, purpose, twin, caret: [selectionStart, selectionEnd, selectionDirection], scrollTop }
}

function focusAgain({ element, ids, purpose, twin, caret, scrollTop }) {
  const holder = ids.map(id => document.getElementById(id)).find(Boolean)
  const same = document.getElementById(element.id) ?? twinsIn(holder ?? document.body, purpose)[twin]
  focusOn(same ?? holder ?? view)
  if (same?.tagName !== element.tagName) return
  if (same.closest('[popover]')) same.value = element.value
  if (typeof caret[0] === 'number') same.setSelectionRange(...caret)
  same.scrollTop = scrollTop
}

document.addEventListener('htmx:beforeSwap', ({ detail: { shouldSwap, target, xhr } }) => {
  if (!shouldSwap) return
  const focused = document.activeElement
  before.set(xhr, {
    details: [...target.querySelectorAll('details[id]')].map(({ id, open }) => ({ id, open })),
    popover: target.querySelector(':popover-open')?.id,
    focus: target.contains(focused) && describeFocus(focused),
    selection: describeSelection(target),
  })
})

document.addEventListener('htmx:afterSettle', ({ detail: { xhr } }) => {
  if (!before.has(xhr) || arrivals.has(xhr)) return
  const { details, popover, focus, selection } = before.get(xhr)
  before.delete(xhr)
  for (const { id, open } of details) document.getElementById(id)?.toggleAttribute('open', open)
  document.getElementById(popover)?.togglePopover(true)
  // A frame that the person has left must not take the keyboard back from the harness.
  if (focus && (parent === window || document.hasFocus())) focusAgain(focus)
  if (selection) selectAgain(selection)
})

// A redraw would end an input method's word, so one that nobody asked for waits.
let composing
addEventListener('compositionstart', ({ target }) => { composing = target })
addEventListener('compositionend', () => { composing = undefined })
document.addEventListener('htmx:confirm', event => {
  const { target, triggeringEvent, issueRequest } = event.detail
  if (!composing || triggeringEvent?.isTrusted || !target?.contains(composing)) return
  event.preventDefault()
  composing.addEventListener('compositionend', () => issueRequest(), { once: true })
})
