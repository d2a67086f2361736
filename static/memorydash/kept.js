// Values that outlive the page, until its browser tab is closed. Inside the harness they are the harness's
// to hold (see client.js), since it removes this frame for Chat and may bring it back on another port.
const PREFIX = 'memorydash '

export const kept = new Map()

// Undefined removes the value.
export function keep(key, value) {
  if (value === undefined) kept.delete(key)
  else kept.set(key, value)
  if (parent !== window) parent.postMessage({ keep: { key: PREFIX + key, json: JSON.stringify(value) } }, '*')
  else if (value === undefined) sessionStorage.removeItem(PREFIX + key)
  else sessionStorage.setItem(PREFIX + key, JSON.stringify(value))
}

function fromHarness() {
  parent.postMessage('memorydash:kept?', '*')
  return new Promise(resolve => addEventListener('message', ({ source, data }) => source === parent && data?.kept && resolve(data.kept)))
}

export const loaded = Promise.resolve(parent === window ? Object.entries(sessionStorage) : fromHarness()).then(entries => {
  for (const [name, json] of entries) {
    const key = name.slice(PREFIX.length)
    if (name.startsWith(PREFIX) && !kept.has(key)) kept.set(key, JSON.parse(json))
  }
})
