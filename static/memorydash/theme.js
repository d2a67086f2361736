// Follows the harness's theme. Not deferred, so that the first paint is already right.
function setTheme(theme) {
  if (theme !== 'light' && theme !== 'dark') return
  document.documentElement.dataset.theme = sessionStorage.memorydashTheme = theme
}
setTheme(new URLSearchParams(location.search).get('theme') ?? sessionStorage.memorydashTheme)
addEventListener('message', event => event.source === parent && setTheme(event.data?.theme))
