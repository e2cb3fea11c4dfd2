import { existsSync } from 'node:fs'
import { usageError } from '../lib/base/errors/refusal.ts'
import { findProject } from '../lib/base/project/project.ts'
import { command } from '../lib/cli/command.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { examine } from '../lib/distribution/doctor/doctor.ts'
import { reportText } from '../lib/distribution/doctor/text.ts'

export default command({
  name: 'doctor',
  part: 'distribution',
  summary: 'Examine this machine and the project, and give the fix for each problem',
  parameters: { format: FORMAT_PARAMETER },
  result: 'doctor',

  async run({ format }, { folder }) {
    if (!existsSync(folder)) {
      throw usageError(`${folder} does not exist`, 'Name a folder in --root.')
    }
    const report = await examine(findProject(folder))
    return {
      output: report,
      text: format === 'text' ? reportText(report) : undefined,
      exitCode: report.healthy ? 0 : 1,
    }
  },
})
