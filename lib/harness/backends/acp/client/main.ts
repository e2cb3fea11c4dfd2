/**
 * Concorde's client of the Agent Client Protocol. It runs inside the view, where it sees paths and links
 * as the agent does. It reads a `Job` from a file, starts the agent, and prints a `ClientEvent` on each line.
 */
import { once } from 'node:events'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { Readable, Writable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { client, ndJsonStream, RequestError } from '@agentclientprotocol/sdk'
import { statIfPresent } from '../../../../base/files/files.ts'
import { type ChildProcess, spawnProgram } from '../../../../base/process/spawn.ts'
import { Conversation } from './conversation.ts'
import { runHook } from './hook.ts'
import { type End, Ending, type Job, print } from './protocol.ts'

/** How long the agent may take to save its conversation and exit. */
const EXIT_MS = 2000

async function main(job: Job): Promise<End> {
  const found = job.projectSettings?.find((path) => statIfPresent(join(job.root, path)))
  if (found) {
    const remedy = `Leave ${found} out of the grant, or use another backend for this job.`
    return { kind: 'unfit', message: `it would load settings from ${found}`, remedy }
  }
  const { archive, earlier } = job
  if (archive && earlier) await runToEnd([...archive.load, archive.file], job.root, 'ignore')
  const conversation = new Conversation(job)
  const end = await talk(job, conversation)
  if (archive && conversation.id) {
    const file = openSync(archive.file, 'w')
    // Outside the project, where the worker may have left settings.
    await runToEnd([...archive.save, conversation.id], dirname(archive.file), file)
    closeSync(file)
  }
  return end
}

async function talk(job: Job, conversation: Conversation): Promise<End> {
  const [program = '', ...args] = job.argv
  const PATH = [job.programFolder, process.env.PATH].filter(Boolean).join(delimiter)
  const agent = spawnProgram(program, args, {
    env: { ...process.env, PATH },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = describeExit(agent)
  const [stdin, stdout] = [agent.stdin as Writable, agent.stdout as Readable]
  // An agent that has died is reported by its exit.
  stdin.on('error', () => {})
  const stream = ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream)
  const app = client({ name: 'concorde' })
    .onNotification('session/update', ({ params }) => conversation.notice(params))
    .onRequest('session/request_permission', ({ params }) => conversation.answer(params))
  if (job.announcesWrites) app.onRequest('fs/write_text_file', () => ({}))
  const connection = app.connect(stream)

  const died = exited.then((how): End => ({ kind: 'exited', how }))
  const finished = conversation.run(connection.agent).catch((error): End | Promise<End> => {
    if (error instanceof Ending) return error.end
    const { code, message, data } = error
    const end = { kind: 'error', isInTurn: conversation.hasBegun, code, message, data } as const
    // The connection breaks a moment before the exit is known.
    return error instanceof RequestError ? end : Promise.race([died, sleep(EXIT_MS, end)])
  })
  // Its last words may still be in the pipe, which a child of its own may hold open.
  const end = await Promise.race([finished, died.then((exit) => sleep(EXIT_MS, exit))])
  conversation.flush()
  stdin.end()
  await Promise.race([exited, sleep(EXIT_MS)])
  agent.kill('SIGKILL')
  return end
}

function runToEnd([program = '', ...args]: string[], cwd: string, stdout: number | 'ignore') {
  return describeExit(spawnProgram(program, args, { cwd, stdio: ['ignore', stdout, 'inherit'] }))
}

function describeExit(child: ChildProcess): Promise<string> {
  return once(child, 'exit').then(
    ([status, signal]) => (signal ? `was ended by ${signal}` : `exited with status ${status}`),
    (error) => `could not be started (${error.message})`,
  )
}

const [jobFile = '', role] = process.argv.slice(2)
const given: Job = JSON.parse(readFileSync(jobFile, 'utf8'))
if (role === 'hook') process.exitCode = runHook(given, given.hookLog ?? '')
else {
  void main(given).then((end) => {
    print({ type: 'end', end })
    process.stdout.write('', () => process.exit())
  })
}
