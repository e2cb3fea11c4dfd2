import { basename, dirname, resolve } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { Project } from '../../base/project/project.ts'
import { recordFolders, type StateFolder, taskFolders } from '../../base/project/state-folders.ts'
import { readBinding } from '../records/binding.ts'
import { findRun, isRunId } from '../records/runs.ts'
import { isNode, nodesBelow } from './tree.ts'

const SHELVES: StateFolder[] = ['tasks', 'lobby', 'unbound', 'history']

/** The folder of a task, a run or a worker run; or a folder that is named itself. */
export function findNode(project: Project, name: string | undefined): string {
  if (name === undefined) return ownTask(project)
  const folder = name.includes('/')
    ? resolve(name)
    : isRunId(name)
      ? (findRun(project, name)?.folder ?? findBelow(topFolders(project, SHELVES), name))
      : [...taskFolders(project, name)].find(isNode)
  if (folder !== undefined && isNode(folder)) return folder
  const known = topFolders(project, SHELVES).map((each) => basename(each))
  throw new Refusal({
    code: 'unknown_node',
    detail: `"${name}" is not a task, a run or a folder with a trace`,
    remedy: `${didYouMean(name, known)}List them with: concorde trace list --history --unbound --format tree`,
  })
}

export function topFolders(project: Project, shelves: StateFolder[]): string[] {
  return shelves.flatMap((kind) => recordFolders(project, kind)).filter(isNode)
}

function findBelow(folders: string[], id: string): string | undefined {
  for (const folder of folders) {
    const found = basename(folder) === id ? folder : findBelow(nodesBelow(folder), id)
    if (found) return found
  }
  return undefined
}

function ownTask({ root }: Project): string {
  const binding = readBinding(root)
  if (binding) return dirname(binding.traces)
  throw new Refusal({
    code: 'no_node',
    detail: `no task or run was named, and ${root} is not a task worktree`,
    remedy: 'Name a task or a run. They are listed by: concorde trace list --format tree',
  })
}
