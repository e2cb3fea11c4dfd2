import type { GivingDeclaration, Remedy, Why } from '#schemas/why'
import { listed } from '../../../base/text/text.ts'
import { asText, section } from '../../../cli/text/layout.ts'

const VERDICTS: Record<Why['level'], string> = {
  none: 'none (denied)',
  names: 'names (known by name only)',
  ro: 'ro (read-only)',
  rw: 'rw (writable)',
}

export function whyText(why: Why): string {
  const { path, level, task_type, modules, declarations, obstacles, remedies } = why
  const isDenied = level === 'none'
  const reasons = obstacles.map(({ message }) => message)
  if (isDenied && reasons.length === 0)
    reasons.push("None of this task's Modules owns or includes it.")
  return asText([
    `${path}: ${VERDICTS[level]} for ${task_type} on ${listed(modules)}`,
    ...section('Given by', declarations.map(declarationLine)),
    ...section(isDenied ? 'Because' : 'But', reasons),
    ...section(isDenied ? 'To grant it' : 'To get more', remedies.map(remedyLine)),
  ])
}

function declarationLine(declaration: GivingDeclaration): string {
  const { level, path, line, module, relation, target } = declaration
  const verb = relation === 'glossary' ? 'declares the glossary' : relation
  return `${level.padEnd(5)}  ${path}:${line}: ${module} ${verb} ${target}`
}

function remedyLine({ level, message, path, line }: Remedy): string {
  return `${level.padEnd(5)}  ${path === undefined ? '' : `${path}:${line}: `}${message}`
}
