/** Branches and other refs. Git gets a branch's full name, since a tag of the same name would win. */

import { git, gitLines, gitList, type Repo, runGit } from './call.ts'
import { type CommitSummary, parseSummaries } from './log.ts'
import { readLooseHeadRef, readLooseRef } from './loose-refs.ts'
import { findCommit } from './revisions.ts'

const BRANCHES = 'refs/heads/'

export function branchRef(branch: string): string {
  return BRANCHES + branch
}

export async function isBranchName(root: string, name: string): Promise<boolean> {
  const { exitCode } = await runGit(root, ['check-ref-format', branchRef(name)], { answers: [1] })
  return exitCode === 0 && !/^-|^HEAD$/.test(name)
}

/** Empty on a detached HEAD. */
export async function readCurrentBranch(root: string): Promise<string> {
  const ref =
    readLooseHeadRef(root) ??
    (await git(root, ['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] }))
  return ref.slice(BRANCHES.length)
}

/** HEAD's commit, if HEAD is on `branch`. */
export async function findHeadOnBranch(root: string, branch: string): Promise<string | undefined> {
  const loose =
    readLooseHeadRef(root) === branchRef(branch) && readLooseRef(root, branchRef(branch))
  if (loose) return loose
  const args = ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']
  const [commit, ref] = await gitLines(root, args, { answers: [128] })
  return ref === branchRef(branch) ? commit : undefined
}

export function findBranchCommit(root: string, branch: string): Promise<string | undefined> {
  return findCommit(root, branchRef(branch))
}

/** The last commit of each of the branches that exist, by the branch's name. */
export async function readBranchTips(root: string, branches: string[]) {
  if (branches.length === 0) return new Map<string, CommitSummary>()
  const fields = ['refname:strip=2', 'objectname', 'parent', 'tree', 'subject', 'contents']
  const format = `--format=${fields.map((name) => `%(${name})%00`).join('')}`
  const answer = await gitList(root, ['for-each-ref', format, ...branches.map(branchRef)])
  const names = answer.filter((_, index) => index % fields.length === 0)
  const tips = parseSummaries(answer.filter((_, index) => index % fields.length !== 0))
  return new Map(tips.map((tip, index) => [names[index]?.trim() ?? '', tip]))
}

/** The full names of the refs below `prefix`, which ends in a slash. */
export function listRefs(repo: Repo, prefix: string): Promise<string[]> {
  return gitLines(repo, ['for-each-ref', '--format=%(refname)', prefix])
}

/** The refs below `prefix` whose commit no branch or tag contains, each with that commit's time. */
export async function listRefsOnNoBranch(root: string, prefix: string) {
  const format = '--format=%(refname) %(objectname) %(committerdate:unix)'
  const lines = await gitLines(root, ['for-each-ref', format, prefix])
  if (lines.length === 0) return []
  const others = ['--not', '--branches', '--tags', '--remotes', '--']
  const commits = new Set(await gitLines(root, ['rev-list', `--glob=${prefix}*`, ...others]))
  return lines.flatMap((line) => {
    const [ref = '', commit = '', seconds] = line.split(' ')
    return commits.has(commit) ? { ref, time: Number(seconds) * 1000 } : []
  })
}

/** Every ref, by the name that a person would type. */
export function listShortRefNames(root: string): Promise<string[]> {
  return gitLines(root, ['for-each-ref', '--format=%(refname:short)'])
}

/** Fails if the branch exists. `reason` goes into its reflog, even where reflogs are turned off. */
export async function createBranch(root: string, branch: string, commit: string, reason: string) {
  const onlyIfAbsent = ''
  const change = [branchRef(branch), commit, onlyIfAbsent]
  await git(root, ['update-ref', '--create-reflog', '-m', reason, ...change])
}

/** Puts a detached HEAD on a new branch. The files stay as they are, and no checkout hook runs. */
export async function startBranchAtHead(root: string, branch: string): Promise<void> {
  await setRef(root, branchRef(branch), 'HEAD')
  await git(root, ['symbolic-ref', 'HEAD', branchRef(branch)])
}

/** Does nothing if Git refuses, as when the branch is gone or is checked out. */
export async function tryDeleteBranch(root: string, branch: string): Promise<void> {
  await git(root, ['branch', '--delete', '--force', '--', branch], { answers: [1, 128] })
}

export async function setRef(root: string, ref: string, commit: string): Promise<void> {
  await git(root, ['update-ref', ref, commit])
}

export async function deleteRef(root: string, ref: string): Promise<void> {
  await git(root, ['update-ref', '-d', ref])
}

/** Fails if `ref` is no longer at `from`. The index and the files stay as they are. */
export async function moveRef(
  root: string,
  ref: string,
  { from, to, reason }: { from: string; to: string; reason: string },
): Promise<void> {
  await git(root, ['update-ref', '-m', reason, ref, to, from])
}

/** Copies HEAD and the branches of the repository in the folder `source` to refs below `prefix`. */
export async function fetchAllBranches(root: string, source: string, prefix: string) {
  const flags = ['--quiet', '--no-tags', '--no-prune', '--no-recurse-submodules']
  const refspecs = [`HEAD:${prefix}/HEAD`, `${BRANCHES}*:${prefix}/heads/*`]
  await git(root, ['fetch', ...flags, '--no-write-fetch-head', '--', source, ...refspecs], {
    settings: ['protocol.file.allow=always'],
  })
}
