import type { Setup } from '#schemas/setup'
import { usageError } from '../lib/base/errors/refusal.ts'
import { GUARDED_AGENTS } from '../lib/base/programs/agent-hooks.ts'
import { callCommand } from '../lib/cli/call.ts'
import { command } from '../lib/cli/command.ts'
import { createContext } from '../lib/cli/context.ts'
import { hasPart } from '../lib/cli/load.ts'
import { progress } from '../lib/cli/output.ts'
import { prepareCheckout } from '../lib/distribution/install/checkout.ts'
import { chooseAgents } from '../lib/distribution/install/choose-agents.ts'
import { chooseProject, hasManifest } from '../lib/distribution/install/choose-project.ts'
import { listSpecFolders } from '../lib/distribution/install/ignored-paths.ts'
import { listToolAdvice } from '../lib/distribution/install/tool-advice.ts'
import { noteAgents } from '../lib/distribution/setup/agent-notes.ts'
import { findUntriedChecks, setUpChecks } from '../lib/distribution/setup/checks.ts'
import { setUpPullRequests } from '../lib/distribution/setup/ci/pull-requests.ts'
import { chooseCiTarget, ciNeedsTop } from '../lib/distribution/setup/ci/target.ts'
import { configureCommitConvention } from '../lib/distribution/setup/commit-convention.ts'
import { ensureInstalled } from '../lib/distribution/setup/installation.ts'
import { listNextSteps } from '../lib/distribution/setup/next-steps.ts'
import {
  noteMissingChecks,
  noteMissingSandbox,
  noteUnignoredPackages,
} from '../lib/distribution/setup/notes.ts'
import {
  acceptExistingDrift,
  ensureSpecs,
  moveUnfinishedSpecs,
  validateSpecs,
} from '../lib/distribution/setup/specs.ts'
import { formatSetup } from '../lib/distribution/setup/text.ts'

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
    format: {
      type: 'string',
      choices: ['json', 'text'],
      help: 'How to print the result; by default text on a terminal, and JSON in a pipe.',
    },
  },
  result: 'setup',

  async run({ 'no-checks': noChecks, timeout = 900, format, ...input }, caller) {
    if (input.dir !== undefined && caller.folder !== '.') {
      throw usageError('the project was named twice', 'Give DIR or --root, not both.')
    }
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
    const target = input['pull-requests'] ? await chooseCiTarget(root, ciFlags) : undefined
    const project = place.open()
    const context = createContext(root, caller)
    progress('Installing Concorde')
    await prepareCheckout(project)
    const choice = chooseAgents(project, input.agents)
    const unfinished = moveUnfinishedSpecs(project)
    const installation = await ensureInstalled(project, choice.agents)
    const expected = listSpecFolders(root).join()
    progress('Finding the Modules')
    const { specs, mended } = await ensureSpecs(project)
    // The installer had to guess the Specs' folder for the formatters' ignore lists.
    if (listSpecFolders(root).join() !== expected) await ensureInstalled(project)
    const convention = await configureCommitConvention(root)
    const { modules } = (await callCommand({ root }, 'modules', {})).result

    const noSandbox = await noteMissingSandbox(project)
    const triesCommands = !noChecks && !noSandbox && !savesUntried
    if (triesCommands) progress("Trying the project's own commands in a sandbox")
    const tried = triesCommands ? await setUpChecks(context, modules, timeout) : undefined
    const untried =
      triesCommands || noChecks || !hasPart(root, 'execution')
        ? undefined
        : await findUntriedChecks(context, modules, savesUntried ? timeout : undefined)
    const { commands = [], notes: checkNotes = [] } = tried ?? untried ?? {}
    const ci =
      target && (await setUpPullRequests(context, target, { modules, commands: tried?.commands }))
    progress('Validating the Specs')
    const faults = await validateSpecs(root, specs)

    const notes = [
      ...faults,
      ...(await acceptExistingDrift(root, specs)),
      ...unfinished,
      ...convention,
      ...noteAgents(root, choice),
      ...(noSandbox ? [noSandbox] : []),
      ...(triesCommands ? noteMissingChecks(root, commands) : []),
      ...checkNotes,
      ...(await noteUnignoredPackages(root)),
      ...listToolAdvice(root),
      ...(ci?.notes ?? []),
    ]
    const { agents = [] } = choice
    const next = await listNextSteps(root, modules, {
      mended,
      hasSandbox: !noSandbox,
      isGuarded: agents.length > 0,
      ci: ci?.outcome,
    })
    const valid = faults.length === 0
    const output: Setup = {
      installation,
      specs,
      mended,
      valid,
      modules,
      agents,
      commands,
      ...(ci && { pull_requests: ci.outcome }),
      notes,
      next,
    }
    const isText = format ? format === 'text' : process.stdout.isTTY
    return {
      output,
      text: isText ? formatSetup(output) : undefined,
      message: place.notice,
      exitCode: valid ? 0 : 1,
    }
  },
})
