import { gitList } from './call.ts'
import { runGitAndBlock } from './run.ts'

/** Whether a file of HEAD outside the folder `except` holds this line or part of a line. */
export function isTextCommitted(root: string, text: string, { except }: { except: string }) {
  // On standard input, because other users can read a command line.
  const flags = [
    '--fixed-strings',
    '--quiet',
    '--no-textconv',
    '--no-recurse-submodules',
    '-f',
    '-',
  ]
  const args = ['grep', ...flags, 'HEAD', '--', `:(exclude)${except}`]
  // Git would otherwise download every file that a partial clone lacks.
  const options = { input: `${text}\n`, env: { GIT_NO_LAZY_FETCH: '1' }, answers: [1] }
  return runGitAndBlock(root, args, options).exitCode === 0
}

/** The text files of the worktree, tracked or new, that hold any of `texts`. */
export function listFilesContaining(root: string, texts: string[]): Promise<string[]> {
  const flags = ['-z', '-l', '-I', '--fixed-strings', '--untracked', '--no-color', '--no-full-name']
  const args = ['grep', ...flags, '--no-textconv', '--no-recurse-submodules', '-f', '-']
  return gitList(root, args, { input: `${texts.join('\n')}\n`, answers: [1] })
}
