/**
 * `concorde guard` starts here. An agent waits for the hook before each edit, so this is a small program
 * of its own. It lets a plainly allowed edit through, and leaves all else to the command.
 */
import { readFileSync, writeSync } from 'node:fs'
import { GUARDED_AGENTS } from '../../base/programs/agent-hooks.ts'
import { ADAPTERS, formatAnswer, identifyAgent } from './agents/adapters.ts'
import { readEdits } from './agents/edits.ts'
import { findHome, locateTargets } from './boundary/locate.ts'
import { isPlainlyWritable } from './boundary/stored.ts'
import { isSource, saveCopy, sessionFolder } from './session/files.ts'

/** Returns the arguments with which the command has to run, if it has to. */
export function answerAtOnce(argv: string[]): string[] | undefined {
  const named = GUARDED_AGENTS.find(
    (agent) => argv.join(' ') === `--agent ${agent} --event before-edit`,
  )
  if (!named) return argv
  let text: string | undefined
  try {
    text = readFileSync(0, 'utf8')
    const payload = JSON.parse(text)
    const agent = identifyAgent(named, payload)
    const call = ADAPTERS[agent].read(payload)
    const home = findHome(call)
    const edits = readEdits(call.input)
    const targets = home ? edits.flatMap((edit) => locateTargets(home, call.cwd, edit)) : []
    const isPlain = targets.length > 0 && !edits.some(({ removes }) => removes)
    if (home && isPlain && targets.every((each) => isPlainlyWritable(home, each))) {
      for (const { file, inside } of targets) {
        if (inside && isSource(inside.path))
          saveCopy(sessionFolder(home, call.session), 'before', file)
      }
      writeSync(1, formatAnswer(agent, 'before-edit', payload, {}))
      return undefined
    }
  } catch {
    // The command meets the same fault, and tells the user.
  }
  return text === undefined ? argv : [...argv, `--payload=${text.trim() || 'null'}`]
}
