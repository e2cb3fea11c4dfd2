import { readFileSync } from 'node:fs'
import type { Receipt } from '#schemas/receipt'
import { sortedByBytes } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { commandTable, installedFile } from '../../base/installation/installation.ts'
import { prettyJson } from '../../base/json/json.ts'
import { type Part, RECEIPT } from '../../base/parts.ts'
import { CLAUDE_LOCAL_SETTINGS, type GuardedAgent } from '../../base/programs/agent-hooks.ts'
import { FRAMEWORK, LAUNCHER } from '../../base/project/file-names.ts'
import { listAgentEdits, listDroppedEdits, PLUGIN, planPlugin } from './agents.ts'
import type { PlannedChanges } from './changes.ts'
import { copyFramework, copyProtocol, listFilesBelow } from './copies.ts'
import { EditedFiles } from './edited-files.ts'
import { composeSkill } from './guidance.ts'
import { MAIN_HOOK } from './hooks.ts'
import { createGitignoreEdit, DEFECT_REPORTS_RULE, LAUNCHER_EXCEPTION } from './ignore-rules.ts'
import { listPathsToIgnore } from './ignored-paths.ts'
import { LAUNCHER_ATTRIBUTES, NPM_IGNORE, PROTOCOL, PYTHON_ONLY_FILES, SKILL } from './paths.ts'
import { updateInstallerRealization } from './realization.ts'
import type { Installed } from './receipt.ts'
import { requirePrograms } from './required-programs.ts'
import { publishesEverything } from './tool-advice.ts'
import { listToolIgnoreEdits } from './tool-ignores.ts'
import { resolveLinksInProject, type UserFileEdit } from './user-files.ts'

export const LAUNCHER_SOURCE = 'share/launcher.sh'

export interface InstallRequest {
  parts: Part[]
  mode: Receipt['mode']
  installed?: Installed
  /** The agents to guard, in place of those that are guarded now. */
  agents?: GuardedAgent[]
  keepsProtocol?: boolean
  /** Installs even where this machine lacks what a sandbox needs. */
  withoutSandbox?: boolean
}

/** Adds to `changes` everything that installs the running Concorde in the project, and gives the receipt. */
export async function planInstallation(
  changes: PlannedChanges,
  wanted: InstallRequest,
): Promise<Receipt> {
  const { parts, mode, installed } = wanted
  const { version, commit } = commandTable()
  // The parts that are there already are the team's choice, which this machine need not be able to run.
  const added = wanted.withoutSandbox ? [] : parts.filter((it) => !installed?.parts.includes(it))
  await requirePrograms(['distribution', ...added])

  const agents = parts.includes('spec') ? (wanted.agents ?? installed?.agents) : undefined
  const dropped = installed?.agents?.filter((agent) => !agents?.includes(agent)) ?? []
  const owned = [...writeOwnFiles(changes, wanted), ...planPlugin(changes, agents, dropped)]
  const files = new EditedFiles(changes, installed)
  const edits = await listUserFileEdits(changes, { ...wanted, agents })
  for (const edit of listDroppedEdits(changes.project.root, dropped, edits).reverse()) {
    files.remove(edit)
  }
  const edited = edits.map((edit) => files.add(edit))
  const amended = [...new Set(edited.filter((_, index) => !edits[index]?.isPersonal))]
  files.plan()
  const { foundEmpty } = files
  copyFramework(changes, parts)
  const pythonFiles = installed?.isPython ? PYTHON_ONLY_FILES : []
  for (const path of pythonFiles) changes.remove(path)

  const isNew = (path: string) => !changes.has(path)
  const fresh = [...owned, ...amended].filter(
    (path) => isNew(path) && !path.startsWith('.concorde/'),
  )
  const ignored = await matchIgnoreRules(changes.project.root, fresh)
  const bindable = fresh.filter((path) => !ignored.has(path))
  const removed = [...pythonFiles, ...changes.removals]
  // `uninstall` leaves the Specs as they are, and the next installation may have fewer files.
  const isLeftOver = (path: string) => !installed && isNew(path) && !fresh.includes(path)
  updateInstallerRealization(changes, bindable, (it) => removed.includes(it) || isLeftOver(it))

  const receipt: Receipt = {
    version,
    parts: Object.fromEntries(parts.map((part) => [part, version])),
    mode,
    source_commit: commit,
    framework: FRAMEWORK,
    command: LAUNCHER,
    files: sortedByBytes([...owned, ...amended, RECEIPT]),
    amended: sortedByBytes(amended),
    created: sortedByBytes(amended.filter((it) => isNew(it) || installed?.created.includes(it))),
    ...(Object.keys(foundEmpty).length > 0 && { found_empty: foundEmpty }),
    ...(agents && { agents }),
    hooks: parts.includes('coordination') ? [MAIN_HOOK] : [],
  }
  changes.writeOwnText(RECEIPT, prettyJson(receipt))
  return receipt
}

function writeOwnFiles(
  changes: PlannedChanges,
  { parts, mode, keepsProtocol }: InstallRequest,
): string[] {
  const launcher = readFileSync(installedFile(LAUNCHER_SOURCE), 'utf8')
  const named = parts.length > 1 ? parts.slice(1) : parts
  changes.writeOwnFile(LAUNCHER, launcher.replace('@PARTS@', named.join()), 0o755)
  // With core.autocrlf, Git would check the launcher out with line ends that no shell runs.
  changes.writeOwnFile(LAUNCHER_ATTRIBUTES, '* text eol=lf\n')
  const paths = [LAUNCHER, LAUNCHER_ATTRIBUTES]

  if (publishesEverything(changes.project.root) || changes.has(NPM_IGNORE)) {
    changes.writeOwnFile(NPM_IGNORE, '*\n')
    paths.push(NPM_IGNORE)
  }
  const skill = composeSkill(parts, mode)
  if (skill) {
    const path = resolveLinksInProject(changes.project.root, SKILL)
    changes.writeOwnText(path, skill)
    paths.push(path)
  }
  if (!parts.includes('spec')) return paths
  const protocol = keepsProtocol
    ? listFilesBelow(changes.project.root, PROTOCOL)
    : copyProtocol(changes)
  return [...paths, ...protocol]
}

async function listUserFileEdits(
  changes: PlannedChanges,
  wanted: InstallRequest,
): Promise<UserFileEdit[]> {
  const { parts, mode, installed, agents = [] } = wanted
  const { root } = changes.project
  const hidesLauncher = (await matchIgnoreRules(root, [LAUNCHER])).size > 0
  const rules = [
    ...(mode === 'develop' ? [DEFECT_REPORTS_RULE] : []),
    ...(agents.includes('claude') ? [CLAUDE_LOCAL_SETTINGS] : []),
    ...(hidesLauncher ? [LAUNCHER_EXCEPTION] : []),
  ]
  const forAgents = listAgentEdits(root, parts, agents, installed?.created)
  const created = [
    ...forAgents.filter(({ isPersonal }) => !isPersonal),
    ...listToolIgnoreEdits(root, []).filter(({ path }) => /json/.test(path)),
  ]
    .map(({ path }) => resolveLinksInProject(root, path))
    .filter((path) => !changes.has(path) || installed?.created.includes(path))
  const others = [
    ...(agents.includes('claude') ? [CLAUDE_LOCAL_SETTINGS] : []),
    ...(agents.includes('opencode') ? [PLUGIN] : []),
  ].map((path) => resolveLinksInProject(root, path))
  const skill = resolveLinksInProject(root, SKILL)
  const ignored = listPathsToIgnore(root, skill, [...new Set([...created, ...others])])
  return [createGitignoreEdit(parts, rules), ...forAgents, ...listToolIgnoreEdits(root, ignored)]
}
