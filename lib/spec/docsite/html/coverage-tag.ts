import type { ScenarioCoverage } from '#schemas/coverage'
import { count } from '../../../base/text/text.ts'
import { type Html, tag } from './html.ts'

export function coverageTag({ status, tests }: ScenarioCoverage): Html {
  const words = {
    covered: count(tests.length, 'test'),
    uncovered: 'no test',
    exempt: 'no code yet',
  }
  return tag(words[status], status)
}
