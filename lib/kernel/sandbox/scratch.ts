import { Scratch } from '../../base/files/scratch.ts'
import { spawnAndBlock } from '../../base/process/spawn.ts'

/** `find` opens each locked folder before it enters it, and only looks if `rm` has met one. */
const REMOVE =
  'rm -rf -- "$1" || { find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf -- "$1"; }'

/**
 * A temporary folder that a sandboxed program may write. Node cannot remove all that such a program
 * leaves: Go makes its folders read-only, and a file's name need not be UTF-8.
 */
export class SandboxScratch extends Scratch {
  protected override remove(): void {
    removeSandboxFolder(this.path)
  }
}

export function removeSandboxFolder(folder: string): void {
  spawnAndBlock('/bin/sh', ['-c', REMOVE, 'concorde', folder])
}
