import { fileURLToPath } from 'node:url'
import { openProject } from '../../base/recovery/recover-project.ts'
import { RootsListChangedNotificationSchema, type Server } from './sdk.ts'

/**
 * Gives a function that finds the worktree to answer for: the one that holds `named`, else
 * CLAUDE_PROJECT_DIR, else the client's one root, else the current folder.
 */
export function createRootFinder(server: Server, named: string | undefined, ended: AbortSignal) {
  let offered: Promise<string | undefined> | undefined
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    offered = undefined
  })
  const clientRoot = () => {
    offered ??= askForOnlyRoot(server, ended)
    return offered
  }
  return async () =>
    openProject(named || process.env.CLAUDE_PROJECT_DIR || (await clientRoot()) || '.').root
}

async function askForOnlyRoot(server: Server, ended: AbortSignal): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return undefined
  try {
    const [root, ...others] = (await server.listRoots(undefined, { signal: ended })).roots
    return root && others.length === 0 ? fileURLToPath(root.uri) : undefined
  } catch {
    // A client that cannot name a local folder has offered no root.
    return undefined
  }
}
