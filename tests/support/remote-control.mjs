// Test only: what a person can do in the web UI and the SDK cannot.
import { writeFileSync } from 'node:fs'
import http from 'node:http'

export const name = 'remote-control'
export const inject = ['agents', 'sessions', 'commands']

export function apply(ctx, { portFile }) {
  const typed = text => ({ id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } })

  const actions = {
    command: (agent, { text }) => ctx.commands.execute(agent, text, [], new AbortController().signal),
    steer: (agent, { text }) => agent.steer(typed(text)),
    cancel: agent => agent.cancel({ kind: 'user' }),
    // As the web UI's fork does.
    async fork(agent, { id, text, old }) {
      const inherited = agent.session.snapshotEvents()
      const end = { type: 'session/end-seed', seq: inherited.length, time: Date.now(), data: { inherited: true } }
      await ctx.agents.create({
        sessionId: id,
        seed: old ? inherited : [...inherited, end], // 0.1.5 marks the end itself
        inheritedEventCount: inherited.length,
        meta: { cwd: agent.session.header.cwd, parentSession: agent.session.id, isSeeded: true },
        agentOptions: { provider: 'deepseek-official', model: 'deepseek-flash' },
      })
      ctx.agents.get(id).followup(typed(text))
    },
  }

  const server = http.createServer(async (request, response) => {
    const { action, session, ...rest } = JSON.parse(Buffer.concat(await request.toArray()))
    try {
      response.end(JSON.stringify(await actions[action](ctx.agents.get(session), rest) ?? null))
    } catch (error) {
      response.writeHead(500).end(error.stack)
    }
  })
  server.unref().listen(0, '127.0.0.1', () => writeFileSync(portFile, String(server.address().port)))
}
