// Finds selected text again after its elements were replaced, even if other text has come before it.
const CONTEXTS = [400, 40, 0] // characters on each side that must match too, most telling first

export function describeSelection(within) {
  const selection = getSelection()
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(within)) return undefined
  const range = selection.getRangeAt(0)
  const before = new Range()
  before.setStart(document.body, 0)
  before.setEnd(range.startContainer, range.startOffset)
  const start = before.toString().length
  return { page: document.body.textContent, start, end: start + range.toString().length, isBackward: selection.direction === 'backward' }
}

export function selectAgain({ page, start, end, isBackward }) {
  if (start === end) return
  const now = document.body.textContent
  for (const context of CONTEXTS) {
    const from = Math.max(start - context, 0)
    const found = nearest(now, page.slice(from, end + context), from)
    if (found === undefined) continue
    const ends = [pointAt(found + start - from, { isEnd: false }), pointAt(found + end - from, { isEnd: true })]
    return getSelection().setBaseAndExtent(...(isBackward ? ends.reverse() : ends).flat())
  }
}

function nearest(text, wanted, at) {
  const found = [text.lastIndexOf(wanted, at), text.indexOf(wanted, at)].filter(index => index >= 0)
  return found.sort((a, b) => Math.abs(a - at) - Math.abs(b - at))[0]
}

function pointAt(offset, { isEnd }) {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
  for (let node = texts.nextNode(); ; node = texts.nextNode()) {
    if (offset < node.length || (isEnd && offset === node.length)) return [node, offset]
    offset -= node.length
  }
}
