/**
 * Reads HEAD and the branches from their files, as gitrepository-layout(5) defines them, which spares
 * a start of Git. Each function gives undefined where no file has the answer, as for a packed ref.
 */
import { join } from 'node:path'
import { readIfPresent, statIfPresent, unlessUnreadable } from '../files/files.ts'
import { findOwnGitFolder, findSharedGitFolder } from '../project/git-folders.ts'

/** Narrower than Git's own rule. In the reftable format, HEAD's file names `refs/heads/.invalid`. */
const BRANCH_REF = /^refs\/heads(?:\/\w[\w-]*(?:\.(?!lock\b)[\w-]+)*)+$/

/** Whether `name` is an object's whole id, and so always stands for the same content. */
export function isObjectId(name: string): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(name)
}

/** The commit of `HEAD`, or of a branch's full name. */
export function readLooseRef(root: string, name: string): string | undefined {
  const line = name === 'HEAD' ? readHead(root) : `ref: ${name}`
  const ref = findBranchIn(line)
  const commit = ref ? readLine(() => join(findSharedGitFolder(findOwnGitFolder(root)), ref)) : line
  return commit && isObjectId(commit) ? commit : undefined
}

/** The full name of the branch that HEAD is on, if that branch has a file with a commit. */
export function readLooseHeadRef(root: string): string | undefined {
  const ref = findBranchIn(readHead(root))
  return ref && readLooseRef(root, ref) && ref
}

function findBranchIn(line = ''): string | undefined {
  const ref = /^ref: (.*)$/.exec(line)?.[1]
  return ref && BRANCH_REF.test(ref) ? ref : undefined
}

function readHead(root: string): string | undefined {
  return readLine(() => join(findOwnGitFolder(root), 'HEAD'))
}

/** With `core.preferSymlinkRefs`, a ref that names another is a link. */
function readLine(locate: () => string): string | undefined {
  return unlessUnreadable(() => {
    const file = locate()
    return statIfPresent(file)?.isFile() ? readIfPresent(file)?.toString().trimEnd() : undefined
  })
}
