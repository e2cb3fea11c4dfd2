import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import receiptShape, { type Receipt } from '#schemas/receipt'
import { asRefusal } from '../../base/errors/refusal.ts'
import { unlessMissing } from '../../base/files/files.ts'
import { readSettingsFile, unlessDamaged } from '../../base/files/stored.ts'
import { COMMAND_TABLE, readCommandTable } from '../../base/installation/installation.ts'
import { type Part, RECEIPT } from '../../base/parts.ts'
import { findProgram } from '../../base/process/search-path.ts'
import { FRAMEWORK, UPDATE_MARK } from '../../base/project/file-names.ts'
import { repairRemedy } from '../../base/text/repair-remedy.ts'
import { listed, shellCommand } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { listEditedProtocolFiles } from '../install/copies.ts'
import { toInstallArgv } from '../install/parts.ts'
import { PACKAGE } from '../install/paths.ts'
import { isFreshClone } from '../install/receipt.ts'
import { listToolAdvice } from '../install/tool-advice.ts'
import {
  type CheckResult,
  type ProjectCheckContext,
  problem,
  skipped,
  toFinding,
  warning,
} from '../machine/check.ts'

const RUN_FROM_PACKAGE = 'From a Concorde package or checkout, run:'
const NO_RECEIPT = skipped('Concorde is not installed here')

export function checkReceipt({ project: { root, primary } }: ProjectCheckContext): CheckResult {
  try {
    const found = readReceipt(root)
    if (found) return { summary: `${found.version}, with ${Object.keys(found.parts).join(', ')}` }
  } catch (error) {
    if (asRefusal(error).code === 'system_error') throw error
    const fix = `${repairRemedy(RECEIPT)}. If the Python implementation wrote it, run: concorde update`
    return { findings: [{ ...toFinding(error), fix }] }
  }
  const fix = `Install it with: ${shellCommand(['concorde', 'install', primary])}`
  return { findings: [warning('not_installed', `the project has no ${RECEIPT}`, fix)] }
}

/** A task's worktree uses the primary checkout's framework, so this looks there. */
export function checkFramework({ project: { primary } }: ProjectCheckContext): CheckResult {
  const installed = readReceipt(primary)
  if (!installed) return NO_RECEIPT
  // 0.1.0 has its files directly in the framework's folder.
  const folder =
    [PACKAGE, installed.framework].map((path) => join(primary, path)).find(existsSync) ?? primary
  const parts = Object.keys(installed.parts) as Part[]
  const again = shellCommand([...toInstallArgv(parts), primary])
  const broken = (code: string, detail: string, fix = `${RUN_FROM_PACKAGE} ${again}`) => ({
    findings: [problem(code, `${installed.framework} ${detail}`, fix)],
  })

  const table = readCommandTable(join(folder, COMMAND_TABLE))
  if (!table && existsSync(join(folder, COMMAND_TABLE)))
    return broken('framework_incomplete', `has a damaged ${COMMAND_TABLE}`)
  if (!table && isFreshClone(primary)) {
    const detail = `this clone has no ${FRAMEWORK} yet, since Git does not track it`
    return { findings: [warning('framework_missing', detail, `Install it with: ${again}`)] }
  }
  if (!table) return broken('framework_missing', `lacks ${COMMAND_TABLE}`)
  const { version, files: needed } = table
  if (version !== installed.version) {
    const fix = `From Concorde ${installed.version}, run: ${again}. Or move the project to another release with: concorde update`
    const detail = `holds ${version}, but the receipt names ${installed.version}`
    return broken('framework_mismatch', detail, fix)
  }
  const missing = listMissing(folder, [...new Set(parts.flatMap((part) => needed[part] ?? []))])
  if (missing.length > 0) return broken('framework_incomplete', `lacks ${listed(missing, 5)}`)
  return { summary: `${version}, complete` }
}

export function checkInstalledFiles({ project: { root } }: ProjectCheckContext): CheckResult {
  const installed = readReceipt(root)
  if (!installed) return NO_RECEIPT
  const missing = listMissing(root, installed.files)
  const launcher = join(root, installed.command)
  const findings = []
  if (missing.length > 0) {
    const detail = `the receipt lists files that are missing: ${listed(missing)}`
    const fix = `Restore them with: ${shellCommand(['git', '-C', root, 'checkout', 'HEAD', '--', ...missing])}. If Git lacks them: concorde install --parts ${Object.keys(installed.parts)}`
    findings.push(problem('files_missing', detail, fix))
  }
  if (existsSync(launcher) && !findProgram(launcher)) {
    const fix = `Allow it with: ${shellCommand(['chmod', '+x', launcher])}`
    findings.push(problem('launcher_not_executable', `${installed.command} cannot be run`, fix))
  }
  return findings.length > 0 ? { findings } : { summary: `all ${installed.files.length} are there` }
}

export async function checkProtocol({ project }: ProjectCheckContext): Promise<CheckResult> {
  try {
    await callCommand({ root: project.root, parts: ['spec'] }, 'modules', {})
    const edited = listEditedProtocolFiles(project.root)
    if (edited.length === 0) return { summary: 'the copy is unchanged, and the Specs load' }
    const detail = `agents read these as the rules for Specs, but they were edited: ${listed(edited)}`
    const fix = `Restore them with: concorde install --parts spec`
    return { findings: [problem('protocol_edited', detail, fix)] }
  } catch (error) {
    return { findings: [toFinding(error, ['not_initialized'])] }
  }
}

export function checkProjectTools({ project: { primary } }: ProjectCheckContext): CheckResult {
  const findings = listToolAdvice(primary).map(({ detail, fix }) =>
    warning('tool_setting', detail, fix),
  )
  return findings.length > 0 ? { findings } : { summary: 'none needs a setting for Concorde' }
}

export function checkUpdateValidated({ project: { primary } }: ProjectCheckContext): CheckResult {
  if (!existsSync(join(primary, UPDATE_MARK))) return { summary: 'none awaits validation' }
  const detail = `${UPDATE_MARK} shows that the Specs have not passed validation since the last update`
  const fix = `In ${primary}, fix what this reports: concorde spec-validation --format text`
  return { findings: [problem('update_unvalidated', detail, fix)] }
}

function readReceipt(root: string): Receipt | undefined {
  return readSettingsFile(root, RECEIPT, receiptShape, 'invalid_receipt')?.value
}

function listMissing(folder: string, paths: string[]): string[] {
  // A file in a folder that we may not enter is not missing. The check `records` reports that folder.
  const isMissing = (file: string) => unlessDamaged(() => !unlessMissing(() => statSync(file)))
  return paths.filter((path) => isMissing(join(folder, path)))
}
