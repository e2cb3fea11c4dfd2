import { join } from 'node:path'
import { readIfPresent } from '../../base/files/files.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import {
  AGENT_HOOKS,
  CLAUDE_LOCAL_SETTINGS,
  type GuardedAgent,
} from '../../base/programs/agent-hooks.ts'
import { listed } from '../../base/text/text.ts'
import { hasCurrentPlugin } from '../install/agents.ts'
import { findAgentsInUse } from '../install/choose-agents.ts'
import { listGuardHookEdits } from '../install/hooks.ts'
import { isFreshClone, readInstalled } from '../install/receipt.ts'
import { listHooksSwitchedOff } from '../install/switched-off.ts'
import {
  type CheckResult,
  type ProjectCheckContext,
  problem,
  skipped,
  warning,
} from '../machine/check.ts'

export function checkHooks({ project }: ProjectCheckContext): CheckResult {
  const { primary: root } = project
  const installed = unlessDamaged(() => readInstalled({ ...project, root }))
  if (!installed) return skipped('Concorde is not installed here')
  const { agents = [], created } = installed
  const findings = agents.flatMap((agent) => {
    const { title } = AGENT_HOOKS[agent]
    const fix = `Restore them with: concorde setup --no-checks. Or stop guarding ${title} with: concorde uninstall --agents ${agent}`
    return [
      ...listOutdatedFiles(root, agent).map((file) => {
        const detail = `${file} lacks some of the guard's hooks for ${title}, or has changed them`
        // Those hooks serve only a session that starts in a subfolder.
        return (file === CLAUDE_LOCAL_SETTINGS ? warning : problem)('hooks_missing', detail, fix)
      }),
      ...listHooksSwitchedOff(root, agent).map((it) => warning('hooks_off', it.detail, it.fix)),
    ]
  })
  if (findings.length > 0) return { findings }
  const others = findAgentsInUse(root, created).filter((agent) => !agents.includes(agent))
  const titles = agents.map((agent) => AGENT_HOOKS[agent].title)
  const state = agents.length > 0 ? `set for ${listed(titles)}` : 'no agent is guarded'
  const hint = others.length > 0 ? `; add more with: concorde setup --agents ${others.join()}` : ''
  return { summary: state + hint }
}

/** The files that installing the hooks again would change. */
function listOutdatedFiles(root: string, agent: GuardedAgent): string[] {
  const { file, layout } = AGENT_HOOKS[agent]
  if (layout === 'plugin') return hasCurrentPlugin(root) ? [] : [file]
  const outdated = listGuardHookEdits(root, agent).filter((edit) => {
    const text = readIfPresent(join(root, edit.path))?.toString() ?? ''
    return edit.add(text, edit.path) !== text
  })
  const paths = [...new Set(outdated.map(({ path }) => path))]
  // Git ignores the local settings, and the check `framework` already says to install.
  return isFreshClone(root) ? paths.filter((path) => path !== CLAUDE_LOCAL_SETTINGS) : paths
}
