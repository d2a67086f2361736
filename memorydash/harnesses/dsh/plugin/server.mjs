// Finds the memorydash server, starts it when none runs, and calls it.
import { spawn } from 'node:child_process'
import { createHmac, randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const HELLO_MS = 1500
const POLL_MS = 15
const PROMPT = '/hooks/prompt'
// Someone waits for these, and they are safe to repeat. The greeting, with its look for an upgrade, is left to the turn's end.
const QUICK = [PROMPT, '/hooks/session-start', '/tools/mh_search']

export const readManifest = () => JSON.parse(readFileSync(new URL('./manifest.json', import.meta.url), 'utf8'))

// The server answered, and said no.
export class Refusal extends Error {}

// Connects only once, so whoever answers is whoever was greeted. Unlike fetch, it never goes through a proxy.
class Connection extends http.Agent {
  constructor() { super({ keepAlive: true }) }

  createConnection(options, done) {
    if (this.used) return void done(new Error('memorydash closed the connection.'))
    this.used = true
    return super.createConnection(options)
  }
}

let kept // the server, on the connection of the last call

export async function call(path, body, signal) {
  const isQuick = QUICK.includes(path)
  let result
  if (isQuick && kept) {
    const server = kept
    kept = undefined
    result = await send(server, path, body, signal).catch(() => signal.throwIfAborted())
  }
  const { status, answer } = result ?? await send(await connect(signal, path === PROMPT), path, body, signal)
  if (status !== 200) throw new Refusal(answer.error ?? `memorydash answered ${status}`)
  return answer
}

async function send(server, path, body, signal) {
  const result = await post(server, path, { authorization: `Bearer ${server.token}` }, body, signal)
  kept?.agent.destroy()
  kept = server
  return result
}

// Node's own handling of a URL and of a signal would take a third of this call's time.
function post({ host, port, agent }, path, headers, body, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const options = { host, port, path, method: 'POST', agent, headers: { ...headers, 'content-type': 'application/json' } }
    const request = http.request(options, response => {
      const chunks = []
      response.on('data', chunk => chunks.push(chunk)).on('error', reject).on('end', () => {
        let answer = {}
        try { answer = JSON.parse(Buffer.concat(chunks)) ?? {} } catch {}
        resolve({ status: response.statusCode, answer })
      })
    })
    const abort = () => request.destroy(signal.reason)
    request.on('error', reject).on('close', () => signal.removeEventListener('abort', abort)).end(JSON.stringify(body))
    signal.addEventListener('abort', abort)
  })
}

// server.json may be stale and its port someone else's, so the server first proves that it knows the token.
async function find(state, signal, anyBuild) {
  const agent = new Connection()
  try {
    const { url, token, pid } = JSON.parse(readFileSync(join(state, 'server.json'), 'utf8'))
    process.kill(pid, 0)
    const nonce = randomUUID()
    const proof = role => createHmac('sha256', token).update(`${role} ${nonce} ${url}`).digest('hex')
    const patience = AbortSignal.any([signal, AbortSignal.timeout(HELLO_MS)])
    const { hostname: host, port } = new URL(url)
    const server = { host, port, agent, token }
    const { answer } = await post(server, '/hooks/hello', {}, { nonce, proof: proof('client'), any_build: anyBuild }, patience)
    if (answer.proof === proof('server')) return server
  } catch {}
  agent.destroy()
  return undefined
}

let starting

function start({ state, serve: [program, ...args] }) {
  mkdirSync(state, { recursive: true, mode: 0o700 })
  const log = openSync(join(state, 'server.log'), 'a', 0o600)
  const child = spawn(program, args, {
    cwd: state,
    env: { ...process.env, MEMORYDASH_HOME: state },
    detached: true,
    stdio: ['ignore', 'ignore', log],
  })
  closeSync(log)
  child.unref()
  const attempt = {}
  child.on('error', error => { attempt.failure = error.message })
  // Status 0 means that another server won the race, and is about to answer.
  child.on('exit', status => {
    if (status === 0) attempt.over = true
    else attempt.failure = `see ${join(state, 'server.log')}`
  })
  return attempt
}

async function connect(signal, anyBuild) {
  const manifest = readManifest()
  let attempt
  for (;;) {
    const server = await find(manifest.state, signal, anyBuild)
    if (server) {
      starting = undefined
      return server
    }
    if (signal.aborted) throw new Error('memorydash did not answer in time. Run `memorydash doctor`.')
    if (attempt?.failure) throw new Error(`memorydash could not start (${attempt.failure}). Run \`memorydash doctor\`.`)
    if (!starting || starting.failure || starting.over) starting = start(manifest)
    attempt = starting
    await sleep(POLL_MS)
  }
}
