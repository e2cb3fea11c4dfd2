import { COMMON_PARAMETERS, type Declaration, type Parameter } from './declaration.ts'
import { columns, helpFor, synopsis, usageOf } from './usage.ts'

export function helpText(declaration: Declaration): string {
  const parameters: [string, Parameter][] = Object.entries({
    ...declaration.parameters,
    ...COMMON_PARAMETERS,
  })
  return [
    `${declaration.summary}.`,
    `usage: ${synopsis(declaration)}`,
    columns(parameters.map(([name, parameter]) => [usageOf(name, parameter), helpFor(parameter)])),
    `Result: concorde schema ${declaration.result}. More: concorde help ${declaration.name}`,
  ].join('\n\n')
}
