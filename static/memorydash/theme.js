// Follows the harness's theme. Not deferred, so that the first paint is already right.
// A cross-site frame may be denied storage, but its name outlives a reload too.
const [holder, place] = parent === window ? [sessionStorage, 'memorydashTheme'] : [window, 'name']
function setTheme(theme) {
  if (theme !== 'light' && theme !== 'dark') return
  document.documentElement.dataset.theme = holder[place] = theme
}
setTheme(new URLSearchParams(location.search).get('theme') ?? holder[place])
addEventListener('message', event => event.source === parent && setTheme(event.data?.theme))
