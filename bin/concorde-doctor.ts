import { existsSync } from 'node:fs'
import { usageError } from '../lib/base/errors/refusal.ts'
import { findProject } from '../lib/base/project/project.ts'
import { command } from '../lib/cli/command.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { runDoctor } from '../lib/distribution/doctor/doctor.ts'
import { formatReport } from '../lib/distribution/doctor/text.ts'

export default command({
  name: 'doctor',
  part: 'distribution',
  summary: 'Check this machine and the project for problems, and say how to fix each',
  parameters: { format: FORMAT_PARAMETER },
  result: 'doctor',

  async run({ format }, { folder }) {
    if (!existsSync(folder)) {
      throw usageError(`${folder} does not exist`, 'Name a folder in --root.')
    }
    const report = await runDoctor(findProject(folder))
    return {
      output: report,
      text: format === 'text' ? formatReport(report) : undefined,
      exitCode: report.healthy ? 0 : 1,
    }
  },
})
