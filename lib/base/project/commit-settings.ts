import settingsShape, { type CommitSettings } from '#schemas/commit-settings'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import { isObject, jsonOrUndefined } from '../json/json.ts'
import { CONFIG } from './file-names.ts'
import { findProject } from './project.ts'

/**
 * The settings of the worktree at `root`, or else those of the primary checkout: a task may be older
 * than the setting, and the hook that asks for it runs in every worktree.
 */
export function readCommitSettings(root: string): CommitSettings {
  return readOwnSettings(root) ?? readOwnSettings(findProject(root)?.primary ?? root) ?? {}
}

/** A damaged configuration must not stop a commit. `spec-validation` reports it. */
function readOwnSettings(root: string): CommitSettings | undefined {
  const bytes = unlessDamaged(() => readStoredFile(CONFIG, 'invalid_config', root))
  const config = jsonOrUndefined(new TextDecoder().decode(bytes))
  return isObject(config) && settingsShape(config.commits) ? config.commits : undefined
}
