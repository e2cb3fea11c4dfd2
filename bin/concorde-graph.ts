import { usageError } from '../lib/base/errors/refusal.ts'
import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { buildGraph, GRAPH_FORMATS, graphText } from '../lib/spec/queries/graph.ts'

export default specCommand({
  name: 'graph',
  summary: 'Print the Modules with what they contain and use, as data or as a diagram',
  parameters: {
    module: {
      type: 'string',
      position: 'argument',
      value: 'ID',
      help: 'Only the Modules around this one.',
    },
    depth: {
      type: 'number',
      value: 'N',
      whole: true,
      help: 'Up to N relations away from it; 1 by default.',
    },
    format: { type: 'string', choices: GRAPH_FORMATS, help: 'How to print the graph.' },
    at: AT_PARAMETER,
  },
  result: 'graph',

  async run({ module, depth, format = 'json', at }, { project: { root } }) {
    if (depth !== undefined && module === undefined) {
      throw usageError('--depth counts from a Module, and none is named', 'Give its ID too.')
    }
    const result = buildGraph(await openSpecs(root, { at }), module, depth ?? 1)
    return { result, target: module, text: graphText(result, format) }
  },
})
