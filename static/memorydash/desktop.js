// The desktop app opens a new window in the system's browser, which needs a sign-in link of its own; see client.js.
document.addEventListener('click', event => {
  const link = event.target.closest('a[target]')
  if (link?.origin !== location.origin) return
  event.preventDefault()
  parent.postMessage({ openInBrowser: link.pathname + link.search }, '*')
})
