import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { CheckResult } from '#schemas/check-report'
import type { CheckDefinition } from '#schemas/checks'
import { CHECKS_FOLDER } from '../../base/project/checks-files.ts'
import { callCommand } from '../../cli/call.ts'
import type { Context } from '../../cli/context.ts'
import { type Candidate, checkIdOf } from './candidate.ts'
import { addCheck, buildDefinition } from './checks-file.ts'
import { openTrialWorktree } from './trial-worktree.ts'

export interface TrialResult {
  candidate: Candidate
  result: CheckResult
  log: string
}

export type Trial = (candidates: Candidate[]) => Promise<TrialResult[]>

/** Runs candidates with `concorde check`, in a worktree that is made when it is first needed. */
export function createTrial(context: Context, timeout: number): Trial {
  let worktree: string | undefined
  return async (candidates) => {
    worktree ??= await openTrialWorktree(context.project)
    rmSync(join(worktree, CHECKS_FOLDER), { recursive: true, force: true })
    for (const each of candidates) addCheck(worktree, each.module, buildTrialCheck(each, timeout))
    const { checks } = await callCommand({ root: worktree, signal: context.signal }, 'check', {})
    return candidates.flatMap((candidate) => {
      const result = checks.find(({ check_id }) => check_id === checkIdOf(candidate))
      if (!result) return []
      return { candidate, result, log: stripVTControlCharacters(readFileSync(result.log, 'utf8')) }
    })
  }
}

/** A project's own `-r` option may keep pytest from naming the tests that fail, which a retry needs. */
function buildTrialCheck(candidate: Candidate, timeout: number): CheckDefinition {
  const check = buildDefinition(candidate, timeout)
  if (!candidate.runs.some((line) => /\bpytest\b/.test(line))) return check
  const PYTEST_ADDOPTS = `${check.env?.PYTEST_ADDOPTS ?? ''} -rfE`.trim()
  return { ...check, env: { ...check.env, PYTEST_ADDOPTS } }
}
