/** Runs one parser in a thread, which can be ended in the middle of a regular expression. */
import { once } from 'node:events'
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads'
import { PARSERS } from './parsers.js'

/** Of the processor, so that a busy machine fails nothing. */
const MOST_SECONDS = 3
/** The stack is that of a main thread. */
const resourceLimits = { maxOldGenerationSizeMb: 512, stackSizeMb: 1 }

export class ParserThread {
  #worker

  constructor(name, root) {
    this.workerData = { name, root }
  }

  /** Gives `answered` or `refused`, and throws on anything else. */
  async parse(text) {
    if (!this.#worker) {
      const options = { workerData: this.workerData, resourceLimits, execArgv: [] }
      this.#worker = new Worker(new URL(import.meta.url), options)
      await once(this.#worker, 'message')
    }
    const [usage, started, overdue] = [process.cpuUsage(), Date.now(), new AbortController()]
    const watch = setInterval(() => {
      const isIdle = Date.now() - started > 60_000
      if (isIdle || process.cpuUsage(usage).user > MOST_SECONDS * 1e6) overdue.abort()
    }, 100)
    try {
      this.#worker.postMessage(text)
      const [{ outcome, fault }] = await once(this.#worker, 'message', overdue).catch(
        async (error) => {
          await this.end()
          throw overdue.signal.aborted ? new Error(`it took over ${MOST_SECONDS} s`) : error
        },
      )
      if (fault) throw new Error(fault)
      return outcome
    } finally {
      clearInterval(watch)
    }
  }

  async end() {
    await this.#worker?.terminate()
    this.#worker = undefined
  }
}

if (!isMainThread) {
  const parse = await PARSERS[workerData.name].load(workerData.root)
  parentPort.on('message', async (text) => {
    try {
      await parse(text)
      parentPort.postMessage({ outcome: 'answered' })
    } catch (error) {
      // Each bundle has a Refusal class of its own.
      const isRefusal = error.fields?.remedy && error.code !== 'internal_error'
      parentPort.postMessage(
        isRefusal ? { outcome: 'refused' } : { fault: `${error}`.slice(0, 500) },
      )
    }
  })
  parentPort.postMessage('ready')
}
