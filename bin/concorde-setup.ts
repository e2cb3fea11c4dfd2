import { usageError } from '../lib/base/errors/refusal.ts'
import { GUARDED_AGENTS } from '../lib/base/programs/agent-hooks.ts'
import { chosenConfinement } from '../lib/base/programs/confinement.ts'
import { command } from '../lib/cli/command.ts'
import { createContext } from '../lib/cli/context.ts'
import { missingPart } from '../lib/cli/load.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { chooseProject, hasManifest } from '../lib/distribution/install/choose-project.ts'
import { chooseCiTarget, ciNeedsTop } from '../lib/distribution/setup/ci/target.ts'
import { setUp } from '../lib/distribution/setup/script/set-up.ts'
import { formatSetup } from '../lib/distribution/setup/text.ts'
import { parseWays, requireNoTasksInstalled } from '../lib/distribution/setup/ways.ts'

export default command({
  name: 'setup',
  part: 'distribution',
  summary:
    "Install Concorde, write the first Specs, and turn the project's test commands into checks",
  parameters: {
    dir: {
      type: 'string',
      position: 'argument',
      help: 'The project, which may be a subfolder of its repository.',
    },
    only: {
      type: 'ids',
      value: 'WAY',
      help: 'Set up only the guard, the gate or both, and no tasks. WAY is guard or gate.',
    },
    agents: {
      type: 'ids',
      value: 'AGENT',
      help: `Guard these agents: ${GUARDED_AGENTS.join(', ')}, or none. By default, those that the project uses.`,
    },
    'no-checks': {
      type: 'switch',
      help: "Do not look for or run the project's test, lint and type commands.",
    },
    'untried-checks': {
      type: 'switch',
      help: 'Save those commands as checks without running them, as on a machine with no sandbox.',
    },
    'pull-requests': {
      type: 'switch',
      help: 'Work by pull requests, and write the CI jobs that run the gate on them.',
    },
    host: {
      type: 'string',
      choices: ['github', 'gitlab'],
      help: "With --pull-requests: the project's CI system, if setup cannot tell or is wrong.",
    },
    'ci-source': {
      type: 'string',
      value: 'URL#REV',
      completes: 'nothing',
      help: 'With --pull-requests: the Git repository and revision from which CI builds Concorde.',
    },
    timeout: {
      type: 'number',
      value: 'SECONDS',
      minimum: 1,
      help: 'Seconds that each command may run when it is tried; 900 by default.',
    },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'setup',

  async run({ 'no-checks': noChecks, timeout = 900, format, ...input }, caller) {
    if (input.dir !== undefined && caller.folder !== '.') {
      throw usageError('the project was named twice', 'Give DIR or --root, not both.')
    }
    const only = parseWays(input.only)
    if (input['pull-requests'] && only.length > 0) only.push('gate')
    const wantsOwn = (folder: string) => input.dir !== undefined || hasManifest(folder)
    const place = await chooseProject(input.dir ?? caller.folder, 'setup', wantsOwn)
    const { root } = place
    if (input['pull-requests'] && place.isSubfolder) throw ciNeedsTop(root)
    const ciFlags = { host: input.host, source: input['ci-source'] }
    if (!input['pull-requests'] && (ciFlags.host ?? ciFlags.source) !== undefined) {
      throw usageError(
        '--host and --ci-source matter only to --pull-requests',
        'Add --pull-requests.',
      )
    }
    const savesUntried = input['untried-checks']
    if (noChecks && savesUntried) {
      throw usageError('--no-checks and --untried-checks contradict each other', 'Give only one.')
    }
    // A mistyped value would otherwise look like a machine that has no sandbox.
    chosenConfinement()
    // With --only, setup installs the gate's part itself.
    const missing = input['pull-requests'] && only.length === 0 && missingPart(root, 'gate')
    if (missing) throw missing
    const target = input['pull-requests'] ? await chooseCiTarget(root, ciFlags) : undefined
    const project = place.open()
    if (only.length > 0) requireNoTasksInstalled(project)
    const checks = noChecks ? 'none' : savesUntried ? 'untried' : 'tried'
    const request = { only, agents: input.agents, checks, timeout, target } as const
    const output = await setUp(project, createContext(root, caller), request)
    return {
      output,
      text: wantsText(format) ? formatSetup(output) : undefined,
      message: place.notice,
      exitCode: output.valid ? 0 : 1,
    }
  },
})
