import { describeLackOfSpace } from '../../base/files/disk-space.ts'
import { Scratch } from '../../base/files/scratch.ts'
import { spawnAndBlock, spawnAside } from '../../base/process/spawn.ts'

/** `find` opens each locked folder before it enters it, and only looks if `rm` has met one. */
const REMOVE =
  'rm -rf -- "$1" || { find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf -- "$1"; }'

/**
 * A temporary folder that a sandboxed program may write. Node cannot remove all that such a program
 * leaves: Go makes its folders read-only, and a file's name need not be UTF-8. The work goes on while it
 * is removed, but the process does not end before it is gone.
 */
export class SandboxScratch extends Scratch {
  protected override remove(): void {
    // On a full disk, what is written next needs this room.
    if (describeLackOfSpace(this.path)) removeSandboxFolder(this.path)
    else spawnAside('/bin/sh', ['-c', REMOVE, 'concorde', this.path])
  }
}

export function removeSandboxFolder(folder: string): void {
  spawnAndBlock('/bin/sh', ['-c', REMOVE, 'concorde', folder])
}
