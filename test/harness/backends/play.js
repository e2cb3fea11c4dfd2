import { DUMMY_KEY, finish, useAgent, withScriptedModel } from '../../support/agents.js'
import { FIRST_ROUND, say, useScript } from '../../support/workers.js'

/** The `command` backend, for the cases that need no more than a shell. */
export const COMMAND = { name: 'a command', backend: 'command' }

export function employ(project, agent, limits) {
  project.limits = limits
  return agent === COMMAND
    ? Object.assign(project, { agent })
    : useAgent(project, agent, { limits })
}

/** One round of the project's agent. A command runs the script's shell steps itself. */
export function perform(project, script, args = FIRST_ROUND, options = {}) {
  if (project.agent !== COMMAND) return withScriptedModel(project, script, args, options)
  const lines = script.map(({ tool, input }, step) => {
    if (tool === 'StructuredOutput') return say(input)
    return tool === 'Bash' ? `echo @step-${step} >&2; (${input.command}) >&2` : ''
  })
  useScript(project, `cat >&2\n${lines.join('\n')}`, { limits: project.limits })
  // Beside the model's server all the same, to show that it is out of reach.
  const round = withScriptedModel(
    Object.create(project, { agent: { value: undefined } }),
    [],
    args,
    options,
  )
  const received = project.read(`${round.json.folder}/rounds/${round.json.round}/stderr.log`)
  const answerTo = (step) => received.split(`@step-${step}\n`)[1].split('@step-')[0]
  return { ...round, received, answerTo }
}

/** Plays the steps of `[step, what it must answer]` pairs, and holds each answer to its pattern. */
export function play(t, project, all, options) {
  const pairs = all.filter(([{ tool }]) => project.agent !== COMMAND || tool === 'Bash')
  const round = perform(project, [...pairs.map(([step]) => step), finish()], FIRST_ROUND, options)
  for (const [index, [step, answer]] of pairs.entries()) {
    t.match(round.answerTo(index), answer, `${step.tool} ${JSON.stringify(step.input)}`)
  }
  t.notMatch(round.received, /UNSEEN/, 'no hidden content reached the model')
  t.notMatch(round.received, DUMMY_KEY, 'nor did the key')
  return round
}
