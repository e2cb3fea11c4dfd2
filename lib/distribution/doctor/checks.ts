import type { Part } from '../../base/parts.ts'
import { type RunCheck, skipOutsideProject } from '../machine/check.ts'
import {
  checkBubblewrap,
  checkGit,
  checkGitIdentity,
  checkLocks,
  checkNode,
} from '../machine/programs.ts'
import { checkConfinement, checkNestedSandbox, checkSandbox } from '../machine/sandbox.ts'
import { checkAgents } from './agents.ts'
import { checkHooks } from './hooks.ts'
import {
  checkFramework,
  checkInstalledFiles,
  checkProjectTools,
  checkProtocol,
  checkReceipt,
  checkUpdateValidated,
} from './installation.ts'
import { checkIssues } from './issues.ts'
import { checkRecords } from './records/check.ts'
import { checkMerges, checkWorktrees } from './tasks.ts'
import { checkModelMap, checkWorkers } from './workers.ts'

export interface Check {
  id: string
  /** It runs when any of these is installed. */
  parts?: Part[]
  /** An earlier check whose problem this one would only repeat. */
  after?: string
  run: RunCheck
}

const PARTS_WITH_SANDBOX: Part[] = ['harness', 'execution', 'coordination']
const PARTS_THAT_COMMIT: Part[] = ['issues', 'coordination', 'method']

export const CHECKS: Check[] = [
  { id: 'node', run: checkNode },
  { id: 'git', run: checkGit },
  { id: 'git-identity', parts: PARTS_THAT_COMMIT, after: 'git', run: checkGitIdentity },
  { id: 'flock', run: checkLocks },
  { id: 'confinement', parts: PARTS_WITH_SANDBOX, run: checkConfinement },
  { id: 'bubblewrap', parts: PARTS_WITH_SANDBOX, after: 'confinement', run: checkBubblewrap },
  { id: 'sandbox', parts: PARTS_WITH_SANDBOX, after: 'bubblewrap', run: checkSandbox },
  { id: 'nested-sandbox', parts: ['harness'], after: 'sandbox', run: checkNestedSandbox },
  { id: 'receipt', run: skipOutsideProject(checkReceipt) },
  { id: 'framework', after: 'receipt', run: skipOutsideProject(checkFramework) },
  { id: 'files', after: 'receipt', run: skipOutsideProject(checkInstalledFiles) },
  { id: 'protocol', parts: ['spec'], run: skipOutsideProject(checkProtocol) },
  { id: 'hooks', parts: ['spec'], after: 'files', run: skipOutsideProject(checkHooks) },
  { id: 'tools', run: skipOutsideProject(checkProjectTools) },
  { id: 'update', run: skipOutsideProject(checkUpdateValidated) },
  { id: 'model-map', parts: ['harness'], run: checkModelMap },
  { id: 'workers', parts: ['harness'], run: skipOutsideProject(checkWorkers) },
  { id: 'agents', parts: ['harness', 'coordination'], run: checkAgents },
  { id: 'merges', parts: ['coordination'], run: skipOutsideProject(checkMerges) },
  {
    id: 'worktrees',
    parts: ['coordination', 'execution'],
    after: 'git',
    run: skipOutsideProject(checkWorktrees),
  },
  { id: 'issues', parts: ['issues'], after: 'git', run: skipOutsideProject(checkIssues) },
  { id: 'records', run: skipOutsideProject(checkRecords) },
]
