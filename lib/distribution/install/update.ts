import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { ProtocolManifest } from '#schemas/protocol-manifest'
import type { Receipt } from '#schemas/receipt'
import type { Update, UpdateMark } from '#schemas/update'
import { digest } from '../../base/files/digest.ts'
import { installedFile } from '../../base/installation/installation.ts'
import { withValue } from '../../base/json/edit.ts'
import { isObject, parseJson, prettyJson } from '../../base/json/json.ts'
import { CONFIG, UPDATE_MARK } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { decodeText } from '../../base/text/text.ts'
import { PlannedChanges } from './changes.ts'
import { planCiUpdate } from './ci-files.ts'
import { replacesCode } from './copies.ts'
import { type InstallRequest, planInstallation } from './plan.ts'
import type { Installed } from './receipt.ts'
import { listOpenTasks, lockOutMerges } from './running-work.ts'
import { suggestCommit } from './suggest-commit.ts'

/** Replaces the project's Concorde with the running one. */
export async function update(
  project: Project,
  wanted: InstallRequest & { installed: Installed },
): Promise<Update> {
  const { installed, parts } = wanted
  using _mergeLock = await lockOutMerges(project, installed, 'concorde update')
  const changes = new PlannedChanges(project)
  const receipt = await planInstallation(changes, wanted)
  const hasSpecs = parts.includes('spec') && changes.has(CONFIG)
  const mark = hasSpecs ? planMark(changes, installed, receipt) : null
  const ci = planCiUpdate(changes, installed.commit, receipt.source_commit)
  changes.apply()

  const tasks = listOpenTasks(project)
  const commit = await suggestCommit(changes, 'Update Concorde')
  return {
    receipt,
    update: mark,
    open_tasks: tasks.map(({ id, branch, worktree }) => ({ id, branch, worktree })),
    next: [
      ci,
      mark?.protocol && 'Read what changed in the Protocol: git diff -- .concorde/protocol',
      // An earlier update may have left its mark.
      existsSync(join(project.root, UPDATE_MARK)) &&
        'Repair what this finds, since nothing merges until it passes: concorde spec-validation',
      commit,
      ...tasks.map(
        ({ id, worktree }) =>
          commit && `Then merge the primary branch into the task ${id}, in ${worktree}`,
      ),
    ].flatMap((step) => step || []),
  }
}

/** The Specs need a new validation only if another release or another Protocol now judges them. */
function planMark(
  changes: PlannedChanges,
  installed: Installed,
  { version, source_commit }: Receipt,
): UpdateMark | null {
  const protocol = rebindProtocol(changes)
  // A build with uncommitted changes names no commit, so only its code tells it from another.
  const isSameRelease =
    installed.version === version &&
    installed.commit === source_commit &&
    (source_commit !== null || !replacesCode(changes))
  if (isSameRelease && !protocol && installed.parts.includes('spec')) return null
  const mark: UpdateMark = {
    state: 'unvalidated',
    from: installed.version,
    to: version,
    commits: { from: installed.commit, to: source_commit },
    protocol,
    at: new Date().toISOString(),
  }
  changes.writeOwnFile(UPDATE_MARK, prettyJson(mark))
  return mark
}

/** Records the new Protocol's version and digest in the configuration. Gives the old and new values if they differ. */
function rebindProtocol(changes: PlannedChanges): UpdateMark['protocol'] {
  const manifest = decodeText(readFileSync(installedFile('protocol/manifest.json')), 'manifest')
  const { version }: ProtocolManifest = JSON.parse(manifest)
  const to = { version, digest: digest(manifest) }

  const bytes = readFileSync(join(changes.project.root, CONFIG))
  const config = parseJson(decodeText(bytes, CONFIG), CONFIG, 'invalid_config')
  const from = isObject(config.value) ? config.value.protocol : undefined
  if (!isObject(from)) {
    const detail = 'the configuration does not say which Protocol it uses'
    throw config.refusal('invalid_config', ['protocol'], detail, 'Restore the file from Git.')
  }
  if (from.version === to.version && from.digest === to.digest) return null
  const rebound = withValue(bytes.toString(), ['protocol', 'version'], to.version)
  changes.editUserFile(CONFIG, withValue(rebound, ['protocol', 'digest'], to.digest))
  return { from: { version: `${from.version}`, digest: `${from.digest}` }, to }
}
