// Keeps unsaved text through redraws, other views, reloads and visits to Chat, for each address and field.
//
// A textarea or a plain input in the view takes part by having an id. Its draft ends when its form is answered with
// `done`, when a press in its form removes it, or when a control marked data-discard is pressed there. Also:
//   data-unsaved   on a field: the server drew it with text that is not saved
//   data-address   on a field: its view has several addresses, and this one counts
//   a button with the field's id opens the field's form, and is pressed when there is a draft
import { addressOf, isDone, shown, view } from './address.js'
import { keep, kept, loaded } from './kept.js'

const FIELD = '#view :is(textarea, input:not([type]))[id]:not([readonly], form[hx-get] *)'
const FORGOTTEN = '[forgotten]'
// For a draft whose form is gone, in an app that is never closed.
const LIFETIME_MS = 7 * 86_400_000

const keyOf = ({ id, dataset }) => `draft ${dataset.address ? addressOf(dataset.address) : shown} ${id}`
const fieldsIn = element => [...element?.querySelectorAll(FIELD) ?? []]
const drafts = () => [...kept].filter(([key]) => key.startsWith('draft '))
const hiddenInputs = field => [...field.form?.querySelectorAll('[type=hidden]:not([name=csrfmiddlewaretoken])') ?? []]

// The hidden inputs say which version the edit began with. Newer ones would let it overwrite a change unseen.
function note(field) {
  const isUnsaved = field.value !== field.defaultValue || 'unsaved' in field.dataset
  const hidden = Object.fromEntries(hiddenInputs(field).map(({ name, value }) => [name, value]))
  if (isUnsaved || kept.has(keyOf(field))) keep(keyOf(field), isUnsaved ? { text: field.value, hidden, time: Date.now() } : undefined)
  field.classList.toggle('unsaved', isUnsaved)
}

const pressed = new WeakSet()

function restore() {
  for (const field of fieldsIn(view)) {
    const draft = kept.get(keyOf(field))
    if (draft && draft.text !== field.defaultValue) {
      for (const input of hiddenInputs(field)) input.value = draft.hidden?.[input.name] ?? input.value
    }
    if (draft && draft.text !== field.value) {
      field.value = draft.text
      field.dispatchEvent(new Event('input', { bubbles: true }))
    } else if (draft || 'unsaved' in field.dataset) note(field)
  }
  for (const button of view.querySelectorAll('button[id]')) {
    if (!kept.has(keyOf(button)) || pressed.has(button)) continue
    pressed.add(button)
    button.click()
  }
}

document.addEventListener('input', ({ target }) => target.matches(FIELD) && note(target), true)

const sentBy = new WeakMap() // by request, the fields of the form that it came from

function end({ key, field }) {
  keep(key, undefined)
  field.classList.remove('unsaved')
  delete field.dataset.unsaved
}

// The text stays, and takes the hidden inputs of the next form that shows it.
const rebase = ({ key }) => kept.has(key) && keep(key, { ...kept.get(key), hidden: undefined })
const wasTypedInSince = ({ key, text }) => kept.has(key) && kept.get(key).text !== text

document.addEventListener('htmx:beforeSend', ({ detail: { requestConfig: { elt, triggeringEvent }, xhr } }) => {
  const sent = fieldsIn(elt.closest('form')).map(field => ({ field, key: keyOf(field), text: field.value }))
  if (!sent.length || !['submit', 'click'].includes(triggeringEvent?.type)) return
  if (elt.matches('[data-discard]')) return sent.forEach(end)
  sentBy.set(xhr, sent)
  // From now on, the text that the field was drawn with may be a change too.
  for (const { field, key } of sent) if (kept.has(key)) field.dataset.unsaved = ''
  // Before htmx swaps, and even if it does not.
  xhr.addEventListener('readystatechange', () => {
    if (xhr.readyState !== XMLHttpRequest.DONE) return
    if (isDone(xhr)) sent.forEach(one => wasTypedInSince(one) ? rebase(one) : end(one))
    else if (xhr.status === 409) sent.forEach(rebase) // the person has been told of the newer version
  })
})

document.addEventListener('htmx:afterSettle', ({ detail: { xhr } }) => {
  for (const one of sentBy.get(xhr) ?? []) {
    const field = fieldsIn(view).find(field => keyOf(field) === one.key)
    if (field?.defaultValue === one.text && !isDone(xhr)) field.dataset.unsaved = ''
    if (field || wasTypedInSince(one)) rebase(one)
    else end(one)
  }
  sentBy.delete(xhr)
  restore()
})

// Forget reaches these copies too. A hidden input that quotes the text is dropped.
document.addEventListener('forgotten', ({ detail }) => {
  const words = detail.text.trim().split(/\s+/).map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  const forgotten = new RegExp(words.join('\\s+'), 'giu')
  const redact = text => text.replace(forgotten, FORGOTTEN)
  for (const [key, { text, hidden = {}, time }] of drafts()) {
    const quotesNothing = ([, value]) => redact(value) === value
    keep(key, { text: redact(text), hidden: Object.fromEntries(Object.entries(hidden).filter(quotesNothing)), time })
  }
})

// Until htmx has seen the page, it would miss a restored field's event and a button's press.
addEventListener('DOMContentLoaded', async () => {
  await loaded
  for (const [key, { time }] of drafts()) if (Date.now() - time > LIFETIME_MS) keep(key, undefined)
  restore()
})

// Closing the browser's tab ends its drafts, and cannot be told from a reload.
addEventListener('beforeunload', event => view.querySelector('textarea.unsaved') && event.preventDefault())
