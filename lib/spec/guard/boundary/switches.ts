/** The files through which the guard could be switched off. */
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { isWithin } from '../../../base/files/paths.ts'
import { installedFile } from '../../../base/installation/installation.ts'
import { AGENT_HOOKS } from '../../../base/programs/agent-hooks.ts'
import { LAUNCHER } from '../../../base/project/file-names.ts'
import type { Project } from '../../../base/project/project.ts'
import { followLinks } from './locate.ts'

/** The launcher, and every agent's settings in the worktree and in the user's home. */
export function listSwitchFiles(root: string): string[] {
  const settings = Object.values(AGENT_HOOKS).flatMap(({ file, otherSettings, userSettings }) => {
    const { variable = '', folder, names } = userSettings
    const usersFolder = process.env[variable] || join(homedir(), folder)
    return [
      ...[file, ...otherSettings].map((path) => join(root, path)),
      ...names.map((name) => resolve(usersFolder, name)),
    ]
  })
  return [join(root, LAUNCHER), ...settings]
}

/** Whether the real path `file` is one of them, or is part of Git's folder or of the running Concorde. */
export function isSwitch({ root, gitFolder }: Project, file: string): boolean {
  return [gitFolder, installedFile('dist'), ...listSwitchFiles(root)].some((each) =>
    isWithin(file.toLowerCase(), followLinks(each).toLowerCase()),
  )
}
