// Runs in mh's own page, after its script, and wraps five of its functions. The open session follows its file,
// open editors outlive a redraw, and each write says what the page showed, for staleness.py to check.
// Should this not fit another mh's page, its writes say nothing and are refused.
(() => {
  const mh = { api, refresh, openSession, exchangeCard, editCard }
  const panel = document.getElementById('sessec')
  const cards = document.getElementById('exchanges')
  const editors = new Set()
  let shown // the session that was last drawn
  let drawing // the session that mh is about to draw
  let followed // the session to draw once the map has been
  let pressed // the exchange whose card was last clicked
  let requests = 0
  let composing // the field in which an input method is at work

  const keyOf = file => file.replace(/^\d{4}-\d\d-\d\d_\d{4}_(\d{5}_)?/, '')
  const checkpointOf = (map, name) => map?.checkpoints.find(checkpoint => checkpoint.slug === name)
  const editorsOf = session => [...editors].filter(editor => keyOf(editor.session.file) === keyOf(session.file))

  addEventListener('compositionstart', ({ target }) => { composing = target })
  addEventListener('compositionend', () => { composing = undefined })

  // For map.js in the tab, which cannot see into this frame.
  const tell = news => parent.postMessage(`memorydash:${news}`, '*')
  let toldOfUse = 0
  function tellOfUse() {
    if (Date.now() - toldOfUse < 1000) return
    toldOfUse = Date.now()
    tell('used')
  }
  for (const name of ['pointerdown', 'keydown', 'wheel']) addEventListener(name, tellOfUse, { capture: true, passive: true })

  // An open menu acts on what was shown when it opened, and a redraw would end an input method's word.
  async function untilRedrawIsSafe() {
    while (composing?.isConnected || document.getElementById('menu')) await new Promise(resolve => setTimeout(resolve, 100))
  }

  api = async (path, options) => {
    if (options?.method === 'POST') return write(path, options)
    if (drawing && path.startsWith('/api/session?')) return drawing
    const answer = await mh.api(path, options)
    if (path.startsWith('/api/map?')) {
      await untilRedrawIsSafe()
      followed = SEL_SES && locate(answer)
      if (followed && !followed.gone) [SEL_CK, SEL_SES] = [followed.checkpoint, followed.file]
    }
    return answer
  }

  async function write(path, options) {
    const body = JSON.parse(options.body)
    const exchange = pressed
    const seen = {
      created: Object.fromEntries(DATA.checkpoints.map(({ slug, created }) => [slug, created])),
      checkpoint: checkpointOf(DATA, body.slug)?.seen,
      session: checkpointOf(DATA, body.ckpt)?.sessions.find(({ file }) => file === body.file)?.seen,
      exchange: exchange?.seen,
      stages: DATA.template?.stages.map(({ name }) => name),
      live: LIVE?.key,
    }
    try {
      const answer = await mh.api(path, { ...options, body: JSON.stringify({ ...body, seen }) })
      for (const editor of editors) if (path === '/api/exchange/edit' && editor.exchange === exchange) close(editor)
      return answer
    } catch (error) {
      refresh().catch(() => {}) // mh is about to show the write's own error
      throw error
    }
  }

  // Where the open session is in a new map. A copy that another checkpoint already held is not the same session.
  function locate(map) {
    const withKey = checkpoint => checkpoint?.sessions.filter(({ file }) => keyOf(file) === keyOf(SEL_SES)) ?? []
    const arrivals = map.checkpoints.filter(({ slug }) => !withKey(checkpointOf(DATA, slug)).length)
    const home = [checkpointOf(map, SEL_CK), ...arrivals].find(checkpoint => withKey(checkpoint).length)
    if (!home) return { checkpoint: SEL_CK, file: SEL_SES, gone: true }
    const files = withKey(home).map(({ file }) => file)
    return { checkpoint: home.slug, file: files.includes(SEL_SES) ? SEL_SES : files.at(-1) }
  }

  refresh = async () => {
    await mh.refresh()
    if (!followed) return
    if (!followed.gone) await show(followed.checkpoint, followed.file, { asked: false })
    else if (editorsOf(followed).length) {
      await draw({ ...followed, exchanges: [], reason: 'This session is no longer in the hub.' }, { asked: false })
    }
  }

  openSession = (checkpoint, file) => show(checkpoint, file, { asked: true }).catch(error => toast(error.message, 'err'))

  async function show(checkpoint, file, { asked }) {
    const request = ++requests
    SEL_CK = checkpoint
    SEL_SES = file
    const session = await mh.api(`/api/session?${new URLSearchParams({ ckpt: checkpoint, file })}`)
    await untilRedrawIsSafe()
    if (request !== requests || !SEL_SES) return
    if (asked || panel.hidden || JSON.stringify(session) !== JSON.stringify(shown)) await draw(session, { asked })
  }

  // Nothing here waits for the network, so no key press can come between taking an editor out and putting it back.
  async function draw(session, { asked }) {
    const typing = cards.contains(document.activeElement) ? document.activeElement : null
    const top = typing?.getBoundingClientRect().top
    const scrolled = [...cards.querySelectorAll('textarea')].map(field => [field, field.scrollTop])
    shown = drawing = session
    if (!asked) panel.scrollIntoView = () => {}
    await mh.openSession(session.checkpoint, session.file).finally(() => {
      drawing = undefined
      delete panel.scrollIntoView
    })
    const drawn = [...cards.querySelectorAll('.ex')]
    for (const editor of editorsOf(session)) putBack(editor, session, drawn)
    for (const [field, scrollTop] of scrolled) field.scrollTop = scrollTop
    if (typing?.isConnected) {
      typing.focus({ preventScroll: true })
      scrollBy({ top: typing.getBoundingClientRect().top - top, behavior: 'instant' })
    }
  }

  function putBack(editor, session, drawn) {
    const now = session.editable && sameExchange(editor, session)
    const place = drawn[(now || editor.exchange).index - 1]
    if (now && place.isConnected) {
      // mh's Save button reads these two objects when it is pressed.
      Object.assign(editor.session, session)
      Object.assign(editor.exchange, now)
      editor.title.textContent = `editing exchange ${now.index}`
      place.replaceWith(editor.card)
    } else {
      editor.title.textContent = 'This exchange was changed or removed elsewhere. Your text is kept here, to copy.'
      cards.insertBefore(editor.card, place?.isConnected ? place : null)
    }
  }

  // Once it has moved, an exchange is known only by its text, which must then be the only one of its kind.
  function sameExchange({ session: before, exchange }, session) {
    const alike = ({ exchanges }) => exchanges.filter(({ user, agent }) => user === exchange.user && agent === exchange.agent)
    const unique = alike(before).length === 1 && alike(session).length === 1
    return unique ? alike(session)[0] : session.exchanges.find(({ seen }) => seen === exchange.seen)
  }

  exchangeCard = (session, exchange) => {
    const own = { ...exchange } // an editor changes it, and `shown` must stay as it came
    const card = mh.exchangeCard({ ...session }, own)
    card.addEventListener('click', () => { pressed = own }, true)
    return card
  }

  editCard = (card, session, exchange) => {
    mh.editCard(card, session, exchange)
    const editor = { card, session, exchange, title: card.querySelector('header .role') }
    editors.add(editor)
    tell('editing')
    card.querySelector('button:not(.primary)').addEventListener('click', () => close(editor), true)
  }

  function close(editor) {
    editors.delete(editor)
    if (!editors.size) tell('not-editing')
    editor.card.remove()
    shown = undefined
  }
})()
