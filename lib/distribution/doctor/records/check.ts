import type { DoctorFinding } from '#schemas/doctor'
import type { Refusal } from '../../../base/errors/refusal.ts'
import { unlessDamaged } from '../../../base/files/stored.ts'
import { type CheckResult, type ProjectCheckContext, toFinding } from '../../machine/check.ts'
import { listStoredFiles, type StoredFile } from './stored-files.ts'

export function checkRecords({ project, found = [] }: ProjectCheckContext): CheckResult {
  const isReported = ({ file, committed }: StoredFile) =>
    found.some(({ detail }) => detail.includes(committed?.path ?? `${file}:`))
  const damaged = listStoredFiles(project).flatMap((stored) => {
    const fault = findFault(stored)
    return fault ? { stored, fault } : []
  })
  if (damaged.length === 0) return { summary: 'none is damaged' }
  const findings = damaged
    .filter(({ stored }) => !isReported(stored))
    .map(({ fault }) => toFinding(fault))
  if (findings.length === 0) return { summary: 'no other is damaged' }
  // Every file in a folder that cannot be entered has the same fix.
  const isFirst = (finding: DoctorFinding) =>
    finding.code !== 'system_error' || findings.find(({ fix }) => fix === finding.fix) === finding
  return { findings: findings.filter(isFirst) }
}

export function findFault({ verify }: StoredFile): Refusal | undefined {
  let found: Refusal | undefined
  unlessDamaged(verify, (fault) => {
    found = fault
  })
  return found
}
