import diagrams from '../../../protocol/diagrams.md'
import format from '../../../protocol/format.md'
import model from '../../../protocol/model.md'
import writing from '../../../protocol/writing.md'

/** What a worker that writes Specs has to know of their rules. No grant shows the project's copy. */
export const PROTOCOL = [model, format, diagrams, writing].join('\n')
