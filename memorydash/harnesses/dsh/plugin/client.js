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

      // By session, the presses that the server has not had (see page.js). They must outlive the frame.
      const undone = new Map()
      const isWaiting = session => undone.get(session)?.waiting.length > 0
      const handOver = (session, frame, link) =>
        undone.has(session) && frame.contentWindow.postMessage({ undone: undone.get(session) }, link.origin)

      // Returns the function that stops listening.
      function listen(session, frame, onMessage = () => {}) {
        const listener = ({ source, data }) => {
          if (source !== frame.contentWindow) return
          if (data?.undone) undone.set(session, data.undone)
          onMessage(data)
        }
        window.addEventListener('message', listener)
        return () => window.removeEventListener('message', listener)
      }

      // Someone who presses Pause goes straight back to the chat, which closes the tab. A hidden frame then sends it.
      const openTabs = new Set()
      async function deliverUnseen(session) {
        while (isWaiting(session) && !openTabs.has(session)) {
          const link = await signInLink(session).catch(() => undefined)
          const frame = document.createElement('iframe')
          const stopListening = listen(session, frame)
          if (link) {
            const onload = () => openTabs.has(session) || handOver(session, frame, link)
            document.body.append(Object.assign(frame, { hidden: true, src: link.href, onload }))
          }
          await new Promise(resolve => setTimeout(resolve, RETRY_MS))
          stopListening()
          frame.remove()
        }
      }

      function Tab({ sessionId }) {
        const frame = useRef()
        const [attempt, setAttempt] = useState(0)
        const [{ link, error }, setState] = useState({})
        const again = () => setAttempt(count => count + 1)

        useEffect(() => {
          openTabs.add(sessionId)
          return () => { openTabs.delete(sessionId); deliverUnseen(sessionId) }
        }, [sessionId])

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
          let asking = false
          const onMessage = message => {
            if (message === 'memorydash:signed-out') again()
            // Asking starts the server. If it is back where it was, the page carries on with what was typed in it.
            if (message === 'memorydash:lost' && !asking) {
              asking = true
              signInLink(sessionId)
                .then(next => next.origin === link.origin || setState({ link: next }), () => {})
                .finally(() => { asking = false })
            }
          }
          const disposers = [
            ctx.on('theme/change', () => frame.current?.contentWindow.postMessage({ theme: theme() }, link.origin)),
            ctx.on('locale/change', again),
            listen(sessionId, frame.current, onMessage),
          ]
          return () => disposers.forEach(dispose => dispose())
        }, [link])

        if (!link) return h('p', { role: 'status', style: { padding: 24 } }, error ? `memorydash: ${error.message}` : '…')
        const style = { display: 'block', flex: 1, width: '100%', height: '100%', minHeight: 360, border: 0 }
        const onLoad = () => handOver(sessionId, frame.current, link)
        return h('iframe', { ref: frame, key: link.href, src: link.href, title: label(), style, onLoad })
      }

      ctx.slots.inject('conversation.view', () =>
        ctx.slots.register({ name: 'conversation.view', id: 'memory', order: 20, label }, Tab))
    },
  }),
})
