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
      const say = (english, chinese) => language().startsWith('zh') ? chinese : english
      const label = () => say('Memory', '记忆')
      const STYLES = {
        // Raised above the invisible handles that set the chat's width, which would take two strips of its clicks.
        tab: { position: 'relative', zIndex: 1, display: 'flex', flexDirection: 'column', flex: 1, height: '100%', minHeight: 360 },
        bar: { display: 'flex', justifyContent: 'space-between', gap: 12, padding: '0 16px', fontSize: 12 },
        button: { minHeight: 24, padding: 0, border: 0, background: 'none', color: 'inherit', font: 'inherit', textDecoration: 'underline', cursor: 'pointer' },
        frame: { flex: 1, width: '100%', minHeight: 0, border: 0 },
      }

      const post = (route, values) =>
        fetch(`/api/memorydash/${route}`, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(values) })

      // Commands are answered by the other half, which cannot see the browser's language. While it is down, the next event will do.
      const tellLanguage = () => { post('language', { language: language() }).catch(() => {}) }
      tellLanguage()
      for (const event of ['locale/change', 'connection/reset']) ctx.on(event, tellLanguage)

      // Each tab's address and unsaved text (see kept.js) outlive its frame and a reload, but not this window.
      const PREFIX = 'memorydash '
      const addressKey = session => `memorydash-address ${session}`
      function keepFor(session, message, reply) {
        if (message === 'memorydash:kept?') reply({ kept: Object.entries(sessionStorage).filter(([key]) => key.startsWith(PREFIX)) })
        if (message?.address) sessionStorage.setItem(addressKey(session), message.address)
        if (!message?.keep?.key.startsWith(PREFIX)) return
        if (message.keep.json === undefined) sessionStorage.removeItem(message.keep.key)
        else sessionStorage.setItem(message.keep.key, message.keep.json)
      }

      // With no origin, the link is for a window of its own.
      async function signInLink(session, origin, address = sessionStorage.getItem(addressKey(session))) {
        const { url, error } = await (await post('tab', { session, origin })).json()
        if (error) throw new Error(error)
        const link = new URL(url)
        link.searchParams.set('theme', theme())
        link.searchParams.set('lang', language())
        if (address) link.searchParams.set('next', address)
        return link
      }
      const frameLink = session => signInLink(session, location.origin)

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
          const link = await frameLink(session).catch(() => undefined)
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
        const [notOpened, setNotOpened] = useState()
        const openInBrowser = address => signInLink(sessionId, undefined, address)
          .then(link => { setNotOpened(); window.open(link.href, '_blank', 'noopener,noreferrer') }, setNotOpened)

        useEffect(() => {
          openTabs.add(sessionId)
          return () => { openTabs.delete(sessionId); deliverUnseen(sessionId) }
        }, [sessionId])

        useEffect(() => {
          let wanted = true
          let timer
          frameLink(sessionId).then(link => wanted && setState({ link }), error => {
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
            keepFor(sessionId, message, answer => frame.current.contentWindow.postMessage(answer, link.origin))
            if (message?.openInBrowser) openInBrowser(message.openInBrowser)
            if (message === 'memorydash:signed-out') again()
            // Asking starts the server. If it is back where it was, the page carries on with what was typed in it.
            if (message === 'memorydash:lost' && !asking) {
              asking = true
              frameLink(sessionId)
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

        const onLoad = () => handOver(sessionId, frame.current, link)
        // The button is outside the frame, so that it is there even when the frame cannot be shown.
        return h('div', { style: STYLES.tab },
          h('div', { style: STYLES.bar },
            h('span', { role: 'alert' }, notOpened && `memorydash: ${notOpened.message}`),
            h('button', { type: 'button', style: STYLES.button, onClick: () => openInBrowser() }, say('Open in browser', '在浏览器中打开'))),
          link
            ? h('iframe', { ref: frame, key: link.href, src: link.href, title: label(), style: STYLES.frame, onLoad })
            : h('p', { role: 'status', style: { padding: 24 } }, error ? `memorydash: ${error.message}` : '…'))
      }

      ctx.slots.inject('conversation.view', () =>
        ctx.slots.register({ name: 'conversation.view', id: 'memory', order: 20, label }, Tab))
    },
  }),
})
