// Finds the memorydash server, starts it when none runs, and calls it.
import { spawn } from 'node:child_process'
import { createHmac, randomUUID } from 'node:crypto'
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const HELLO_MS = 1500
const POLL_MS = 15

export const readManifest = () => JSON.parse(readFileSync(new URL('./manifest.json', import.meta.url), 'utf8'))

// The server answered, and said no.
export class Refusal extends Error {}

export async function call(path, body, signal) {
  // An agent of its own, since fetch and the global one may go through a proxy. The greeting's connection is used again.
  const agent = new http.Agent({ keepAlive: true })
  try {
    // Looking for an upgrade takes a millisecond and a restart a second, so later prompts leave both to the turn's end.
    const server = await connect({ agent, signal }, path === '/hooks/prompt')
    const { status, answer } = await post(server.url + path, { authorization: `Bearer ${server.token}` }, body, { agent, signal })
    if (status !== 200) throw new Refusal(answer.error ?? `memorydash answered ${status}`)
    return answer
  } finally {
    agent.destroy()
  }
}

function post(url, headers, body, { agent, signal }) {
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', agent, signal, headers: { ...headers, 'content-type': 'application/json' } }
    const request = http.request(url, options, response => {
      const chunks = []
      response.on('data', chunk => chunks.push(chunk)).on('error', reject).on('end', () => {
        let answer = {}
        try { answer = JSON.parse(Buffer.concat(chunks)) ?? {} } catch {}
        resolve({ status: response.statusCode, answer })
      })
    })
    request.on('error', reject).end(JSON.stringify(body))
  })
}

// server.json may be stale and its port someone else's, so the server first proves that it knows the token.
async function find(state, { agent, signal }, anyBuild) {
  try {
    const { url, token, pid } = JSON.parse(readFileSync(join(state, 'server.json'), 'utf8'))
    process.kill(pid, 0)
    const nonce = randomUUID()
    const proof = role => createHmac('sha256', token).update(`${role} ${nonce} ${url}`).digest('hex')
    const patience = AbortSignal.any([signal, AbortSignal.timeout(HELLO_MS)])
    const { answer } = await post(`${url}/hooks/hello`, {}, { nonce, proof: proof('client'), any_build: anyBuild }, { agent, signal: patience })
    return answer.proof === proof('server') ? { url, token } : undefined
  } catch {
    return undefined
  }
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

async function connect({ agent, signal }, anyBuild) {
  const manifest = readManifest()
  let attempt
  for (;;) {
    const server = await find(manifest.state, { agent, signal }, anyBuild)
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
