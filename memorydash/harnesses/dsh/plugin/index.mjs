// Forwards the harness's events to memorydash and relays the answers. All policy is on the Python side.
import { randomUUID } from 'node:crypto'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Refusal, call, readManifest } from './server.mjs'

export const name = 'memorydash'
export const inject = ['sessions', 'tools']

const MEMORY = 'plugin:memorydash'
const LOADED = 'plugin:memorydash-load'
const RECALLED = 'plugin:memorydash-recall'
const START_MS = 4800
const LATER_MS = 900
const WINDOW_MS = 100
const SAVE_WAIT_MS = 3500
const TAB_MS = 15_000
const TOOL_MS = 300_000
const PROMPT_ENDS = 20_000
const FIRST_FORMAT_WITH_MEMORY = 3
const EVERYWHERE = /^\s*--everywhere(?!\S)|\s--everywhere\s*$/

const message = (kind, text) => ({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind, form: 'recall' } })
const typed = messages => messages.filter(m => ['user', 'goal', 'schedule'].includes(m.source?.kind))
// A message of ours would keep an older log from opening after the harness is upgraded.
const takesMemory = session => session.header.version >= FIRST_FORMAT_WITH_MEMORY
const atMost = (ms, promises) => Promise.race([Promise.allSettled(promises), sleep(ms, undefined, { ref: false })])

function promptOf(messages) {
  const text = messages.flatMap(m => m.content).filter(block => block.type === 'text' && block.text).map(block => block.text).join('\n')
  return text.length > 2 * PROMPT_ENDS ? `${text.slice(0, PROMPT_ENDS)}\n${text.slice(-PROMPT_ENDS)}` : text
}

export function apply(ctx) {
  const manifest = readManifest()
  const saves = new Map() // each save under way -> its working directory
  const states = new WeakMap() // session -> { asked, compacted, prompt }
  const stateOf = session => states.get(session) ?? states.set(session, {}).get(session)

  let warned = false
  function warn(error) {
    if (!warned) console.warn(`memorydash: ${error.message}`)
    warned = true
  }

  const about = (id, cwd) => ({ session_id: id, cwd, dsh_home: manifest.home, hub: process.env.MH_HUB })
  const identify = session => about(session.id, ctx.get('workingDirectory')?.get(session) ?? session.header.cwd)

  async function ask(path, session, body, signal) {
    const signals = [AbortSignal.timeout(TOOL_MS), signal].filter(Boolean)
    await ctx.sessions.flush(session)
    return call(path, { ...identify(session), ...body }, AbortSignal.any(signals))
  }

  // Before the first request the session knows no window yet, but the model's adapter does.
  async function windowOf({ session, options }, signal) {
    let window = session.requestContext?.()?.contextWindow
    if (window) return window
    const ask = async () => { window = (await ctx.get('llm').resolveModelInfo(options.provider, options.model, signal)).context.contextWindow }
    await atMost(WINDOW_MS, [ask()])
    return window
  }

  // The message to put before this step's own, if any.
  async function memoryFor(agent, incoming, signal) {
    const { session } = agent
    const state = stateOf(session)
    const prompts = typed(incoming)
    if (prompts.length) state.prompt = promptOf(prompts)
    if (state.asked && !prompts.length) return undefined

    // What the model can see decides, so a resume or a fork never gets a second copy.
    const visible = session.deriveMessages()
    const started = state.asked === 'answered' || visible.some(m => m.source?.kind === MEMORY)
    const subagent = session.header.origin === 'subagent'
    if (started && (subagent || !prompts.length)) return undefined
    const isFirst = !state.asked && !state.compacted && !visible.some(m => m.role === 'assistant')
    const sent_ms = Date.now()
    const deadline = AbortSignal.any([AbortSignal.timeout(isFirst ? START_MS : LATER_MS), signal].filter(Boolean))
    const body = { ...identify(session), prompt: state.prompt, window: await windowOf(agent, deadline) }
    if (started) {
      const { text } = await call('/hooks/prompt', { ...body, sent_ms }, deadline)
      return text && message(RECALLED, text)
    }

    state.asked = 'failed'
    const underWay = [...saves].filter(([, cwd]) => cwd === body.cwd).map(([save]) => save)
    await atMost(isFirst ? SAVE_WAIT_MS : LATER_MS / 3, underWay)
    const { text } = await call('/hooks/session-start', { ...body, reason: state.compacted ? 'compact' : 'startup', subagent }, deadline)
    state.asked = 'answered'
    warned = false
    return text && message(MEMORY, text)
  }

  ctx.on('agent/pre-step', async ({ agent, step, signal }, next) => {
    const decision = await next()
    // Adding to an empty first step would itself cause a model request.
    if (decision.kind !== 'enter' || (step === 1 && !decision.messages.length) || !takesMemory(agent.session)) return decision
    try {
      const memory = await memoryFor(agent, decision.messages, signal)
      return memory ? { ...decision, messages: [memory, ...decision.messages] } : decision
    } catch (error) {
      warn(error)
      return decision
    }
  }, { prepend: true })

  // The note outlives a harness or a server that dies first; the server then makes the save up.
  async function reportTurn(session) {
    const folder = join(manifest.state, 'missed')
    const note = join(folder, `${randomUUID()}.json`)
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(note, JSON.stringify(identify(session)), { mode: 0o600 })
    } catch (error) {
      warn(error)
    }
    await ask('/hooks/turn-end', session).catch(error => {
      if (!(error instanceof Refusal)) throw error
      warn(error)
    })
    rmSync(note, { force: true })
  }

  ctx.on('session/event', (session, event) => {
    if (event.type === 'compaction/end') Object.assign(stateOf(session), { asked: undefined, compacted: true })
    if (event.type !== 'turn/end' || session.header.origin === 'subagent') return
    const save = reportTurn(session).catch(warn).finally(() => saves.delete(save))
    saves.set(save, identify(session).cwd)
  })
  ctx.effect(() => () => atMost(SAVE_WAIT_MS, saves.keys()))

  for (const tool of manifest.tools) {
    ctx.tools.register({
      ...tool,
      output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
      async execute(args, exec) {
        const { text, context } = await ask(`/tools/${tool.name}`, exec.agent.session, { arguments: args }, exec.signal)
        // A long tool result loses its middle; added context arrives whole.
        if (context && !takesMemory(exec.agent.session)) return `${text}\n\n${context}`
        if (context) exec.deferContext(message(LOADED, context))
        return text
      },
    })
  }

  if (manifest.skill) ctx.inject(['skills'], c => { c.skills.register({ ...manifest.skill, source: 'runtime' }) })

  let language // the person's, as the browser half last said
  const reply = answer => answer.then(({ text }) => ({ kind: 'success', text }), error => ({ kind: 'error', text: error.message }))

  ctx.inject(['commands'], c => {
    c.commands.register({
      name: 'mh-save',
      description: "Save this session to the project's memory",
      input: { hint: '[checkpoint]' },
      handler: ({ agent, rawInput, signal }) =>
        reply(ask('/commands/mh-save', agent.session, { checkpoint: rawInput.trim() || undefined, language }, signal)),
    })
    c.commands.register({
      name: 'remember',
      description: 'Add a note that every later session is given',
      input: { hint: '[--everywhere] rule or fact' },
      handler({ agent, rawInput, signal }) {
        const text = rawInput.replace(EVERYWHERE, '')
        return reply(ask('/commands/remember', agent.session, { text, everywhere: text !== rawInput, language }, signal))
      },
    })
  })

  // This kind of route is behind the harness's own sign-in.
  if (manifest.tab) ctx.inject(['connection'], c => {
    const route = (name, answer) => c.connection.fetch.register({
      path: `/api/memorydash/${name}`,
      methods: ['POST'],
      requestBody: 'buffered',
      fetch: async request => Response.json(await request.json().then(answer).catch(error => ({ error: error.message }))),
    })
    route('language', body => {
      language = body.language
      return {}
    })
    route('tab', async ({ session: id, origin }) => {
      const session = ctx.sessions.get(id)
      const who = session ? identify(session) : about(id, (await ctx.get('sessionPersistence').stat(id)).header.cwd)
      return call(origin ? '/hooks/tab' : '/hooks/link', { ...who, origin, language }, AbortSignal.timeout(TAB_MS))
    })
  })
}
