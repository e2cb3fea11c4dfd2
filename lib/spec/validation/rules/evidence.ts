import { Refusal } from '../../../base/errors/refusal.ts'
import { didYouMean } from '../../../base/errors/suggest.ts'
import { missingInputs, readChecksFiles } from '../../../base/project/checks-files.ts'
import { commentMark } from '../../declarations/comment.ts'
import { owesTests, readDeclarations } from '../../declarations/declarations.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import { type Block, isText, type Markdown } from '../../reading/markdown.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { Inspection } from '../model/spec-index.ts'

export const EVIDENCE_RULES: Rule[] = [
  error('CHK.verifies.resolves', 'A test declares a scenario that no Spec defines.', unknownIds),
  error(
    'CHK.evidence.no-spec-coverage',
    'A reading holds a test declaration outside a fence or code span.',
    declarationsInReadings,
  ),
  warning(
    'CONCORDE-COVERAGE-001',
    'No test declares a scenario, and its Module binds files.',
    undeclaredScenarios,
  ),
  error(
    'CONCORDE-COVERAGE-003',
    'A test declaration names no scenario, holds more than ids, or stands above no test.',
    malformedDeclarations,
  ),
  error(
    'CONCORDE-CHECK-001',
    'A file in `.concorde/checks/` is not read, or a checks file is unreadable, is named for no Module, repeats an id, or has a missing or unsafe input.',
    faultyChecks,
  ),
]

/** Each suggestion compares an id with every scenario's, and a renamed prefix can break thousands. */
const MOST_SUGGESTIONS = 50

const HTML_COMMENT = /<!--[\s\S]*?(?:-->|$)/g
const DECORATOR = /@(?:\w+\.)*verifies\s*\(/

function declarations({ root, specs }: Inspection) {
  return readDeclarations(root, specs)
}

async function unknownIds(inspection: Inspection): Promise<Problem[]> {
  const known = new Set(inspection.nodesOfKind('scenario').map(({ id }) => id))
  const { sound } = await inspection.shared(declarations)
  return sound
    .filter(({ scenario_id }) => !known.has(scenario_id) && !inspection.mayBeUnread(scenario_id))
    .map(({ scenario_id: id, path, line, name }, index) => {
      const suggestion = index < MOST_SUGGESTIONS ? didYouMean(id, known) : ''
      return {
        location: { path, line },
        detail: `the test "${name}" declares ${id}, and no Spec defines that scenario`,
        remedy: `${suggestion}Correct the id, or define it in an implementation document: ### ${id} — Title`,
        subject: binderOf(inspection, path),
      }
    })
}

async function undeclaredScenarios(inspection: Inspection): Promise<Problem[]> {
  const { sound } = await inspection.shared(declarations)
  const declared = new Set(sound.map(({ scenario_id }) => scenario_id))
  return inspection
    .nodesOfKind('scenario')
    .filter(({ id, owner }) => !declared.has(id) && owesTests(inspection.specs.modules.get(owner)))
    .map(({ id, locate }) => ({
      location: locate(),
      detail: `no test declares ${id}`,
      remedy: `Above a test in a bound file, write a comment on a line of its own: // verifies: ${id}`,
      subject: id,
    }))
}

async function malformedDeclarations(inspection: Inspection): Promise<Problem[]> {
  const { malformed } = await inspection.shared(declarations)
  return malformed.map((each) => ({ ...each, subject: binderOf(inspection, each.location.path) }))
}

/** Naming the Module lets `spec-validation MODULE` report on that Module's tests. */
function binderOf(inspection: Inspection, path = ''): string | undefined {
  return ownershipOf(inspection.specs).of(path)[0]?.module
}

function* declarationsInReadings({ readings }: Inspection): Iterable<Problem> {
  for (const { path, markdown } of readings.values()) {
    for (const block of markdown.blocks) {
      if (block.kind === 'fence' || !/verifies/i.test(block.content)) continue
      for (const [offset, text] of shownText(markdown, block).split('\n').entries()) {
        const line = block.line + offset
        if (!DECORATOR.test(text) && !commentMark(text, line)?.ids.length) continue
        yield {
          location: { path, line },
          detail: 'a test declares what it verifies, and a Spec cannot declare it for the test',
          remedy:
            'Move the declaration above its test. To show it as an example, fence it with ```.',
        }
      }
    }
  }
}

function shownText(markdown: Markdown, block: Block): string {
  const { kind, level, content } = block
  if (kind === 'html') return content.replace(HTML_COMMENT, (text) => text.replace(/.+/g, ''))
  if (!isText(block)) return content
  // To Markdown, the comment "# verifies: …" is a heading.
  return (level === 1 ? '# ' : '') + markdown.inline(block).prose
}

function faultyChecks({ root, specs }: Inspection): Problem[] {
  const modules = specs.registry.value.modules.map(({ id }) => id)
  return readChecksFiles(root, modules).flatMap(({ module, checks, faults }) =>
    [...faults, ...checks.flatMap((check) => missingInputs(root, check))]
      .flatMap((fault) => [fault, ...(fault.fields.causes ?? [])])
      .filter((fault) => fault instanceof Refusal)
      .map(({ fields: { location = {}, detail, remedy } }) => {
        return { location, detail, remedy, subject: module }
      }),
  )
}
