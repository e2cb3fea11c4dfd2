import diagrams from '../../../protocol/diagrams.md'
import format from '../../../protocol/format.md'
import model from '../../../protocol/model.md'
import writing from '../../../protocol/writing.md'

/**
 * The rules for writing Specs. They go into the brief, because no grant shows the project's copy.
 */
export const PROTOCOL = [model, format, diagrams, writing].join('\n')
