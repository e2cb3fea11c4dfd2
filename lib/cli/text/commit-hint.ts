import { formatCommitMessage } from '../../base/git/message.ts'
import { shellCommand } from '../../base/text/text.ts'

/** The commit to make after a command that leaves tracked files changed. */
export function commitHint(root: string, paths: string[], subject: string): string {
  const git = root === process.cwd() ? ['git'] : ['git', '-C', root]
  const add = shellCommand([...git, 'add', '--', ...paths])
  const message = formatCommitMessage(root, { subject }).trim()
  return `To commit this: ${add} && ${shellCommand([...git, 'commit', '-m', message])}`
}
