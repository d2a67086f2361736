// Runs in mh's own page, before its script, which dies where localStorage is denied: in a cross-site frame, such as
// the desktop app's, if third-party storage is blocked. It keeps only which panels are open, so memory will do.
try {
  localStorage
} catch {
  const values = new Map()
  Object.defineProperty(window, 'localStorage', { value: { getItem: key => values.get(key) ?? null, setItem: (key, value) => values.set(key, value) } })
}
