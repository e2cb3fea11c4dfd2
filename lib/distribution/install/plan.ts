import { readFileSync } from 'node:fs'
import type { Receipt } from '#schemas/receipt'
import { sortedByBytes } from '../../base/files/paths.ts'
import { matchIgnoreRules } from '../../base/git/ignore-rules.ts'
import { commandTable, installedFile } from '../../base/installation/installation.ts'
import { prettyJson } from '../../base/json/json.ts'
import { type Part, RECEIPT } from '../../base/parts.ts'
import { FRAMEWORK, LAUNCHER } from '../../base/project/file-names.ts'
import { type Amendment, readAmendable, throughLinks } from './amendment.ts'
import type { Changes } from './changes.ts'
import { listClaudeSettings, MAIN_HOOK } from './claude-code.ts'
import { copyFramework, copyProtocol, filesBelow } from './copies.ts'
import { claudeMdBlock, skillText } from './guidance.ts'
import { DEFECT_RULE, ignoreRules, LAUNCHER_EXCEPTION } from './ignore-rules.ts'
import { ignoredPaths } from './ignored-paths.ts'
import { requireNeeds } from './needs.ts'
import { LAUNCHER_ATTRIBUTES, NPM_IGNORE, PROTOCOL, PYTHON_LEFTOVERS, SKILL } from './places.ts'
import { keepRealizationInStep } from './realization.ts'
import type { Installed } from './receipt.ts'
import { publishesEverything } from './tool-advice.ts'
import { toolIgnores } from './tool-ignores.ts'

export const LAUNCHER_SOURCE = 'share/launcher.sh'

export interface Wanted {
  parts: Part[]
  mode: Receipt['mode']
  installed?: Installed
  keepsProtocol?: boolean
  /** Installs even where this machine lacks what a sandbox needs. */
  withoutSandbox?: boolean
}

/** Notes in `changes` all that makes the running Concorde the project's. Gives the receipt. */
export async function planInstallation(changes: Changes, wanted: Wanted): Promise<Receipt> {
  const { parts, mode, installed } = wanted
  const { version, commit } = commandTable()
  await requireNeeds(wanted.withoutSandbox ? ['distribution'] : parts)

  const owned = placeOwnFiles(changes, wanted)
  const foundEmpty = { ...installed?.foundEmpty }
  const amended = (await amendmentsFor(changes, wanted)).map((amendment) => {
    const { path, text } = readAmendable(changes, amendment)
    changes.amend(path, Buffer.from(amendment.add(text, path), amendment.encoding))
    const empty = changes.has(path) && amendment.findEmpty?.(text)
    if (empty) foundEmpty[path] = empty
    return path
  })
  copyFramework(changes, parts)
  const leftovers = installed?.isPython ? PYTHON_LEFTOVERS : []
  for (const path of leftovers) changes.remove(path)

  const isNew = (path: string) => !changes.has(path)
  const fresh = [...owned, ...amended].filter(
    (path) => isNew(path) && !path.startsWith('.concorde/'),
  )
  const ignored = await matchIgnoreRules(changes.project.root, fresh)
  const bindable = fresh.filter((path) => !ignored.has(path))
  keepRealizationInStep(changes, bindable, leftovers)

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
    hooks: parts.includes('coordination') ? [MAIN_HOOK] : [],
  }
  changes.placeText(RECEIPT, prettyJson(receipt))
  return receipt
}

function placeOwnFiles(changes: Changes, { parts, mode, keepsProtocol }: Wanted): string[] {
  const launcher = readFileSync(installedFile(LAUNCHER_SOURCE), 'utf8')
  const named = parts.length > 1 ? parts.slice(1) : parts
  changes.place(LAUNCHER, launcher.replace('@PARTS@', named.join()), 0o755)
  // With core.autocrlf, Git would check the launcher out with line ends that no shell runs.
  changes.place(LAUNCHER_ATTRIBUTES, '* text eol=lf\n')
  const paths = [LAUNCHER, LAUNCHER_ATTRIBUTES]

  if (publishesEverything(changes.project.root) || changes.has(NPM_IGNORE)) {
    changes.place(NPM_IGNORE, '*\n')
    paths.push(NPM_IGNORE)
  }
  const skill = skillText(parts, mode)
  if (skill) {
    const path = throughLinks(changes.project.root, SKILL)
    changes.placeText(path, skill)
    paths.push(path)
  }
  if (!parts.includes('spec')) return paths
  const protocol = keepsProtocol
    ? filesBelow(changes.project.root, PROTOCOL)
    : copyProtocol(changes)
  return [...paths, ...protocol]
}

async function amendmentsFor(changes: Changes, wanted: Wanted): Promise<Amendment[]> {
  const { parts, mode, installed } = wanted
  const { root } = changes.project
  const hidesLauncher = (await matchIgnoreRules(root, [LAUNCHER])).size > 0
  const rules = [
    ...(mode === 'develop' ? [DEFECT_RULE] : []),
    ...(hidesLauncher ? [LAUNCHER_EXCEPTION] : []),
  ]
  const forAgents = [
    ...(skillText(parts, mode) ? [claudeMdBlock(root, parts)] : []),
    ...listClaudeSettings(parts),
  ]
  const created = [...forAgents, ...toolIgnores(root, []).filter(({ path }) => /json/.test(path))]
    .map(({ path }) => throughLinks(root, path))
    .filter((path) => !changes.has(path) || installed?.created.includes(path))
  const ignored = ignoredPaths(root, throughLinks(root, SKILL), created)
  return [ignoreRules(parts, rules), ...forAgents, ...toolIgnores(root, ignored)]
}
