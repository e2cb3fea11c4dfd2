import type { Setup } from '#schemas/setup'
import type { Project } from '../../../base/project/project.ts'
import { callCommand } from '../../../cli/call.ts'
import type { Context } from '../../../cli/context.ts'
import { hasPart } from '../../../cli/load.ts'
import { progress } from '../../../cli/output.ts'
import { prepareCheckout } from '../../install/checkout.ts'
import { chooseAgents } from '../../install/choose-agents.ts'
import { listSpecFolders } from '../../install/ignored-paths.ts'
import { listToolAdvice } from '../../install/tool-advice.ts'
import { noteAgents } from '../agent-notes.ts'
import { type ChecksRequest, setUpChecks } from '../checks.ts'
import { setUpPullRequests } from '../ci/pull-requests.ts'
import type { CiTarget } from '../ci/target.ts'
import { configureCommitConvention } from '../commit-convention.ts'
import { ensureInstalled } from '../installation.ts'
import { listNextSteps } from '../next-steps.ts'
import { noteUnignoredPackages } from '../notes.ts'
import { acceptExistingDrift, ensureSpecs, moveUnfinishedSpecs, validateSpecs } from '../specs.ts'
import { listPartsOfWays, type Way } from '../ways.ts'

interface SetupRequest extends ChecksRequest {
  /** Empty for all of Concorde. */
  only: Way[]
  agents: string[]
  /** Where the CI jobs go, for a project that works by pull requests. */
  target?: CiTarget
}

/** The steps of `concorde setup`, in order. Each keeps what the project has already. */
export async function setUp(
  project: Project,
  context: Context,
  request: SetupRequest,
): Promise<Setup> {
  const { root } = project
  const { target, only } = request
  progress('Installing Concorde')
  await prepareCheckout(project)
  const skipsGuard = only.length > 0 && !only.includes('guard') && request.agents.length === 0
  const choice = chooseAgents(project, skipsGuard ? ['none'] : request.agents)
  const unfinished = moveUnfinishedSpecs(project)
  const installation = await ensureInstalled(project, choice.agents, listPartsOfWays(only))
  const expected = listSpecFolders(root).join()

  progress('Finding the Modules')
  const { specs, mended } = await ensureSpecs(project)
  // The installer had to guess the Specs' folder for the formatters' ignore lists.
  if (listSpecFolders(root).join() !== expected) await ensureInstalled(project)
  // Before the slow steps: if those are interrupted, the next setup finds Specs, and accepts nothing.
  const accepted = await acceptExistingDrift(root, specs)
  const convention = await configureCommitConvention(root)
  const { modules } = (await callCommand({ root }, 'modules', {})).result

  const {
    commands,
    wereTried,
    hasSandbox,
    notes: checkNotes,
  } = await setUpChecks(context, modules, request)
  const tried = wereTried ? commands : undefined
  const ci = target && (await setUpPullRequests(context, target, { modules, commands: tried }))

  progress('Validating the Specs')
  const faults = await validateSpecs(root, specs)
  const notes = [
    ...faults,
    ...accepted,
    ...unfinished,
    // Without tasks, Concorde only suggests commits.
    ...(hasPart(root, 'coordination') ? convention : []),
    ...noteAgents(root, choice),
    ...checkNotes,
    ...(await noteUnignoredPackages(root)),
    ...listToolAdvice(root),
    ...(ci?.notes ?? []),
  ]
  const { agents = [] } = choice
  const isGuarded = agents.length > 0
  const next = await listNextSteps(root, modules, {
    mended,
    hasSandbox,
    isGuarded,
    ci: ci?.outcome,
    remote: target?.remote,
  })
  return {
    installation,
    specs,
    mended,
    valid: faults.length === 0,
    modules,
    agents,
    commands,
    ...(ci && { pull_requests: ci.outcome }),
    notes,
    next,
  }
}
