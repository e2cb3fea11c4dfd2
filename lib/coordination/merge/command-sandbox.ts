/** The sandbox of the `--check` commands. They share one copy, so one can build what the next tests. */
import { requireProject } from '../../base/project/project.ts'
import { readOutsiders } from '../../base/project/sandbox-settings.ts'
import { findCopyChanges } from '../../kernel/isolate/changes.ts'
import { CheckCopies } from '../../kernel/isolate/copies.ts'
import { type CopyExecution, runInCopy } from '../../kernel/isolate/run-in-copy.ts'
import { readUserCommand } from '../../kernel/isolate/user-commands.ts'

export interface CommandSandbox extends Disposable {
  run(argv: string[], logFile: string): Promise<CopyExecution>
  /** The files that the commands changed or deleted in the copy. */
  listChanged(): Promise<string[]>
}

/** Undefined if none of the commands runs in it. `copyOf` is the worktree that `root` has its ignored files from. */
export async function openCommandSandbox(
  root: string,
  commands: string[][],
  { signal: stop, copyOf }: { signal: AbortSignal; copyOf?: string },
): Promise<CommandSandbox | undefined> {
  if (commands.every(isConcorde) || areChecksOutside(root)) return undefined
  const project = requireProject(root)
  const access = readUserCommand(project, '--check')
  const copies = await CheckCopies.of(project, copyOf)
  const dispose = () => copies[Symbol.dispose]()
  const copy = await copies.open(access, stop).catch((error) => {
    dispose()
    throw error
  })
  return {
    run: (argv, logFile) =>
      runInCopy({ ...access, argv }, copy, { project, copies, stop }, logFile),
    listChanged: async () =>
      (await findCopyChanges(root, copy)).flatMap(({ path, before }) => (before ? path : [])),
    [Symbol.dispose]: dispose,
  }
}

export function areChecksOutside(root: string): boolean {
  return readOutsiders(requireProject(root)).includes('--check')
}

/** Concorde's own commands need no sandbox, since they give one to whatever code of the project they run. */
export function isConcorde([program]: string[]): boolean {
  return program === 'concorde'
}
