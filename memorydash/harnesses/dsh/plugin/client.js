// The browser half: a Memory tab beside Chat and Trajectory that frames the dashboard.
window.__ModuleLoader__.load({
  id: 'memorydash',
  factory: require => ({
    inject: ['slots', 'theme', 'locale'],
    apply(ctx) {
      const { createElement: h, useEffect, useRef, useState } = require('react')
      const RETRY_MS = 5000
      const theme = () => ctx.theme.getTheme().active.colorScheme
      const language = () => ctx.locale.getLocale().active
      const label = () => language().startsWith('zh') ? '记忆' : 'Memory'

      async function signInLink(session) {
        const body = JSON.stringify({ session, origin: location.origin })
        const response = await fetch('/api/memorydash/tab', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
        const { url, error } = await response.json()
        if (error) throw new Error(error)
        const link = new URL(url)
        link.searchParams.set('theme', theme())
        link.searchParams.set('lang', language())
        return link
      }

      function Tab({ sessionId }) {
        const frame = useRef()
        const [attempt, setAttempt] = useState(0)
        const [{ link, error }, setState] = useState({})
        const again = () => setAttempt(count => count + 1)

        useEffect(() => {
          let wanted = true
          let timer
          signInLink(sessionId).then(link => wanted && setState({ link }), error => {
            if (!wanted) return
            setState({ error })
            timer = setTimeout(again, RETRY_MS)
          })
          return () => { wanted = false; clearTimeout(timer) }
        }, [sessionId, attempt])

        useEffect(() => {
          if (!link) return undefined
          const onMessage = event => {
            if (event.source !== frame.current?.contentWindow) return
            if (event.data === 'memorydash:signed-out') again()
            // Asking starts the server. If it is back where it was, the page carries on with what was typed in it.
            if (event.data === 'memorydash:lost') {
              signInLink(sessionId).then(next => next.origin === link.origin || setState({ link: next }), () => {})
            }
          }
          window.addEventListener('message', onMessage)
          const disposers = [
            ctx.on('theme/change', () => frame.current?.contentWindow.postMessage({ theme: theme() }, link.origin)),
            ctx.on('locale/change', again),
            () => window.removeEventListener('message', onMessage),
          ]
          return () => disposers.forEach(dispose => dispose())
        }, [link])

        if (!link) return h('p', { role: 'status', style: { padding: 24 } }, error ? `memorydash: ${error.message}` : '…')
        const style = { display: 'block', flex: 1, width: '100%', height: '100%', minHeight: 360, border: 0 }
        return h('iframe', { ref: frame, key: link.href, src: link.href, title: label(), style })
      }

      ctx.slots.inject('conversation.view', () =>
        ctx.slots.register({ name: 'conversation.view', id: 'memory', order: 20, label }, Tab))
    },
  }),
})
