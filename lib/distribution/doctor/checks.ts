import type { Part } from '../../base/parts.ts'
import { agents } from './agents.ts'
import { type Examine, inProject } from './check.ts'
import { files, framework, protocol, receipt, tools, update } from './installation.ts'
import { bubblewrap, flock, git, gitIdentity, node } from './programs.ts'
import { nestedSandbox, sandbox } from './sandbox.ts'
import { merges, worktrees } from './tasks.ts'
import { modelMap, workers } from './workers.ts'

export interface Check {
  id: string
  /** It runs when any of these is installed. */
  parts?: Part[]
  /** An earlier check whose problem this one would only repeat. */
  after?: string
  examine: Examine
}

const CONFINING: Part[] = ['harness', 'execution', 'coordination']
const COMMITTING: Part[] = ['issues', 'coordination', 'method']

export const CHECKS: Check[] = [
  { id: 'node', examine: node },
  { id: 'git', examine: git },
  { id: 'git-identity', parts: COMMITTING, after: 'git', examine: gitIdentity },
  { id: 'flock', parts: ['kernel'], examine: flock },
  { id: 'bubblewrap', parts: CONFINING, examine: bubblewrap },
  { id: 'sandbox', parts: CONFINING, after: 'bubblewrap', examine: sandbox },
  { id: 'nested-sandbox', parts: ['harness'], after: 'sandbox', examine: nestedSandbox },
  { id: 'receipt', examine: inProject(receipt) },
  { id: 'framework', after: 'receipt', examine: inProject(framework) },
  { id: 'files', after: 'receipt', examine: inProject(files) },
  { id: 'protocol', parts: ['spec'], examine: inProject(protocol) },
  { id: 'tools', examine: inProject(tools) },
  { id: 'update', examine: inProject(update) },
  { id: 'model-map', parts: ['harness'], examine: modelMap },
  { id: 'workers', parts: ['harness'], examine: inProject(workers) },
  { id: 'agents', parts: ['harness', 'coordination'], examine: agents },
  { id: 'merges', parts: ['coordination'], examine: inProject(merges) },
  {
    id: 'worktrees',
    parts: ['coordination', 'execution'],
    after: 'git',
    examine: inProject(worktrees),
  },
]
