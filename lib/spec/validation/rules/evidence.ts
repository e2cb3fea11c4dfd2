import { Refusal } from '../../../base/errors/refusal.ts'
import { didYouMean } from '../../../base/errors/suggest.ts'
import { needsTests, readDeclarations } from '../../declarations/declarations.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import { findMissingInputs, readChecksIn } from '../../load/checks.ts'
import type { SpecModule } from '../../load/model.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'

export const EVIDENCE_RULES: Rule[] = [
  error('CHK.verifies.resolves', 'A test declares a scenario that no Spec defines.', {
    checkAlways: findUnknownScenarios,
  }),
  error(
    'CHK.evidence.no-spec-coverage',
    'A reading contains a test declaration outside a fence or code span.',
  ),
  warning('CONCORDE-COVERAGE-001', 'No test declares a scenario, and its Module binds files.', {
    checkModule: findUndeclaredScenarios,
  }),
  error(
    'CONCORDE-COVERAGE-003',
    'A test declaration names no scenario, contains anything other than ids, or has no test after it.',
    { checkAlways: findMalformedDeclarations },
  ),
  error(
    'CONCORDE-CHECK-001',
    'A file in `.concorde/checks/` is not read, or a checks file is unreadable, is named for no Module, repeats an id, or has a missing or unsafe input.',
    { checkAlways: findFaultyChecks },
  ),
]

/** Each suggestion compares an id with every scenario's, and a renamed prefix can break thousands. */
const MOST_SUGGESTIONS = 50

/** They are read once, for all rules. */
export function readIndexedDeclarations(specIndex: SpecIndex) {
  return specIndex.cached(declarations)
}

/** Reads only the `changed` files, and takes the declarations of the others from another version of the Specs. */
export async function reuseDeclarations(
  specIndex: SpecIndex,
  similar: SpecIndex,
  changed: string[],
) {
  const { specs } = specIndex
  const [own, theirs] = [
    await readDeclarations(specs, changed),
    await readIndexedDeclarations(similar),
  ]
  const differing = new Set(changed)
  const isShared = (path = '') => !differing.has(path) && ownershipOf(specs).of(path).length > 0
  const valid = [...theirs.valid.filter(({ path }) => isShared(path)), ...own.valid]
  const malformed = [
    ...theirs.malformed.filter(({ location }) => isShared(location.path)),
    ...own.malformed,
  ]
  specIndex.provide(declarations, Promise.resolve({ valid, malformed }))
}

function declarations({ specs }: SpecIndex) {
  return readDeclarations(specs)
}

async function findUnknownScenarios(specIndex: SpecIndex): Promise<Problem[]> {
  const known = () => specIndex.nodesOfKind('scenario').map(({ id }) => id)
  const { valid } = await readIndexedDeclarations(specIndex)
  return valid
    .filter(
      ({ scenario_id }) =>
        !specIndex.isScenario(scenario_id) && !specIndex.mayBeUnread(scenario_id),
    )
    .map(({ scenario_id: id, path, line, name }, index) => {
      const suggestion = index < MOST_SUGGESTIONS ? didYouMean(id, known()) : ''
      return {
        location: { path, line },
        detail: `the test "${name}" declares ${id}, and no Spec defines that scenario`,
        remedy: `${suggestion}Correct the id, or define it in an implementation document: ### ${id} — Title`,
        subject: ownerOf(specIndex, path),
      }
    })
}

/** Call it before any `checkModule`. A change to what it gives counts as a change of those ids. */
export async function loadDeclaredScenarios(specIndex: SpecIndex): Promise<Set<string>> {
  const declared = specIndex.cached(declaredScenarios)
  for (const { scenario_id } of (await readIndexedDeclarations(specIndex)).valid)
    declared.add(scenario_id)
  return declared
}

function declaredScenarios(): Set<string> {
  return new Set()
}

function findUndeclaredScenarios(specIndex: SpecIndex, module: SpecModule): Problem[] {
  const declared = specIndex.cached(declaredScenarios)
  const isDeclared = (id: string) => {
    specIndex.table.noteAsked(id)
    return declared.has(id)
  }
  return (needsTests(module) ? specIndex.nodesOf(module) : [])
    .filter(({ kind, id }) => kind === 'scenario' && !isDeclared(id))
    .map((node) => ({
      location: node.locate(),
      detail: `no test declares ${node.id}`,
      remedy: `Above a test in a bound file, write a comment on a line of its own: // verifies: ${node.id}`,
      subject: node.id,
    }))
}

async function findMalformedDeclarations(specIndex: SpecIndex): Promise<Problem[]> {
  const { malformed } = await readIndexedDeclarations(specIndex)
  return malformed.map((each) => ({ ...each, subject: ownerOf(specIndex, each.location.path) }))
}

/** Naming the Module lets `spec-validation MODULE` report on that Module's tests. */
function ownerOf(specIndex: SpecIndex, path = ''): string | undefined {
  return ownershipOf(specIndex.specs).of(path)[0]?.module
}

async function findFaultyChecks({ specs }: SpecIndex): Promise<Problem[]> {
  const problems: Problem[] = []
  for (const { module, checks, faults } of await readChecksIn(specs)) {
    const missing = await Promise.all(checks.map((check) => findMissingInputs(specs, check)))
    const refusals = [...faults, ...missing.flat()]
      .flatMap((fault) => [fault, ...(fault.fields.causes ?? [])])
      .filter((fault) => fault instanceof Refusal)
    for (const { fields } of refusals) {
      const { location = {}, detail, remedy } = fields
      problems.push({ location, detail, remedy, subject: module })
    }
  }
  return problems
}
