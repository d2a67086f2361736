// Makes each call on standard input through the dsh plugin whose server.mjs is named, and prints the time and the answer.
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'

const { call } = await import(pathToFileURL(process.argv[2]))
for await (const line of createInterface({ input: process.stdin })) {
  const [path, body] = JSON.parse(line)
  const began = performance.now()
  const answer = await call(path, body, AbortSignal.timeout(60_000))
  console.log(JSON.stringify([performance.now() - began, answer]))
}
