import contractShape, { type Contract } from '#schemas/contract'
import { Refusal } from '../../../base/errors/refusal.ts'
import { type Field, isObject, type JsonFile, parseJson } from '../../../base/json/json.ts'
import { type Mismatch, mismatches } from '../../../base/json/shape.ts'
import type { SpecModule } from '../../load/model.ts'
import { CONTRACT_FENCE } from '../../reading/promises.ts'
import { EVERYTHING } from '../model/reading-table.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import type { Fence } from '../text/facts.ts'
import { isContractFence } from '../text/outline.ts'
import { excerpt } from '../text/wording.ts'
import { ExampleChecker } from './examples.ts'

export function findBrokenContracts(specIndex: SpecIndex, { documents }: SpecModule) {
  const fences = documents.flatMap((document) =>
    specIndex.table
      .factsOf(document)
      .fences.filter(isContractFence)
      .map((block) => ({ path: document.path, block })),
  )
  if (fences.length === 0) return []
  return specIndex.cached(ExampleChecker.load).then((examples) => {
    const problems = fences.flatMap(({ path, block }) => problemOf(path, block, examples) ?? [])
    // An example may only have run out of time.
    if (problems.length > 0) specIndex.table.noteAsked(EVERYTHING)
    return problems
  })
}

function problemOf(path: string, block: Fence, examples: ExampleChecker): Problem | undefined {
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
