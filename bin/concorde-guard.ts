import { refusalText } from '../lib/base/errors/text.ts'
import { GUARD_FRONT } from '../lib/base/installation/installation.ts'
import { GUARD_EVENTS, GUARDED_AGENTS } from '../lib/base/programs/agent-hooks.ts'
import { command } from '../lib/cli/command.ts'
import { readNamedFile } from '../lib/cli/read.ts'
import { answerHook } from '../lib/spec/guard/answer.ts'

export default command({
  name: 'guard',
  part: 'spec',
  summary: 'Answer a hook of the agent that you use, and hold it to the Specs',
  parameters: {
    agent: {
      type: 'string',
      required: true,
      choices: GUARDED_AGENTS,
      help: 'The agent, whose own formats are read and printed.',
    },
    event: {
      type: 'string',
      required: true,
      choices: GUARD_EVENTS,
      help: 'What the agent is about to do, or has just done.',
    },
    payload: {
      type: 'string',
      value: 'JSON',
      help: "The agent's input; by default standard input.",
    },
  },
  result: 'guard-answer',
  programs: [{ source: 'lib/spec/guard/front.ts', bundle: GUARD_FRONT }],

  async run({ agent, event, payload }, { folder }) {
    const text = payload ?? (await readNamedFile('-')).bytes.toString()
    const root = folder === '.' ? undefined : folder
    return { text: await answerHook({ agent, event, text, root }) }
  },

  // Every agent takes the usual status of a wrong command line, 2, for a denial.
  refuse: (refusal) => ({ message: `concorde guard: ${refusalText(refusal)}`, exitCode: 1 }),
})
