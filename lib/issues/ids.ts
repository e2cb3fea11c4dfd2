import { createHash } from 'node:crypto'
import type { Filing } from '#schemas/issue'
import { canonicalJson, digest } from '../base/files/digest.ts'

const URL_NAMESPACE = Buffer.from('6ba7b8119dad11d180b400c04fd430c8', 'hex')

/**
 * A version 5 UUID is derived from its inputs, so a run that reports a problem twice creates one
 * Issue.
 */
export function issueId(invocation: string, reportKey: string): string {
  const name = asciiJson([invocation, reportKey])
  const uuid = createHash('sha1').update(URL_NAMESPACE).update(name).digest().subarray(0, 16)
  uuid.writeUInt8((uuid.readUInt8(6) & 0x0f) | 0x50, 6)
  uuid.writeUInt8((uuid.readUInt8(8) & 0x3f) | 0x80, 8)
  return `I-${uuid.toString('hex')}`
}

export function reportId({ report, source }: Pick<Filing, 'report' | 'source'>): string {
  return digest(asciiJson({ report, source }))
}

export function isIssueId(id: string): boolean {
  return /^I-[0-9a-f]{32}$/.test(id)
}

function asciiJson(value: unknown): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  return canonicalJson(value).replace(/[\u007f-\uffff]/g, escaped)
}
