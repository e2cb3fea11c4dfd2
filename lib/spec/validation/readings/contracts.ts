import contractShape, { type Contract } from '#schemas/contract'
import { Refusal } from '../../../base/errors/refusal.ts'
import { type Field, isObject, type JsonFile, parseJson } from '../../../base/json/json.ts'
import { type Mismatch, mismatches } from '../../../base/json/shape.ts'
import type { Block } from '../../reading/markdown.ts'
import { CONTRACT_FENCE } from '../../reading/promises.ts'
import { isClosed } from '../../reading/syntax-errors.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { ExampleChecker } from './examples.ts'
import { excerpt } from './wording.ts'

const MEANT_AS_CONTRACT = /concorde?[ _-]?contract/i

export async function findBrokenContracts({ readings }: SpecIndex): Promise<Problem[]> {
  const fences = [...readings.values()].flatMap(({ path, markdown }) =>
    markdown.blocks
      .filter((block) => isContractFence(block) && isClosed(block))
      .map((block) => ({ path, block })),
  )
  if (fences.length === 0) return []
  const examples = await ExampleChecker.load()
  return fences.flatMap(({ path, block }) => problemOf(path, block, examples) ?? [])
}

export function isContractFence(block: Block | undefined): boolean {
  return block?.kind === 'fence' && MEANT_AS_CONTRACT.test(block.info)
}

function problemOf(path: string, block: Block, examples: ExampleChecker): Problem | undefined {
  if (block.info !== CONTRACT_FENCE) {
    return {
      location: { path, line: block.line },
      detail: `a contract's fence is marked "${CONTRACT_FENCE}", but this one is marked ${excerpt(block.info)}`,
      remedy: `Open it with ${block.marks}${CONTRACT_FENCE}`,
    }
  }
  let file: JsonFile
  try {
    file = parseJson(block.content, path, 'invalid_contract')
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const { detail, remedy, location } = error.fields
    return { location: { path, line: block.line + (location?.line ?? 0) }, detail, remedy }
  }
  const { value } = file
  const mismatch: Mismatch | undefined =
    mismatches(contractShape, value)[0] ?? examples.findMismatch(value as Contract)
  if (!mismatch) return undefined
  const lineOf = (field: Field) => block.line + (file.locate(field).line ?? 0)
  return {
    location: { path, line: lineOf(mismatch.field) },
    detail: mismatch.detail,
    remedy: mismatch.remedy,
    subject: isObject(value) && typeof value.id === 'string' ? value.id : undefined,
  }
}
