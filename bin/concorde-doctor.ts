import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { keepIndexReadOnly } from '../lib/base/cache/store.ts'
import { usageError } from '../lib/base/errors/refusal.ts'
import { unlessDamaged } from '../lib/base/files/stored.ts'
import { findProject } from '../lib/base/project/project.ts'
import { recoverProject } from '../lib/base/recovery/recover-project.ts'
import { command } from '../lib/cli/command.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { runDoctor } from '../lib/distribution/doctor/doctor.ts'
import { repairFile } from '../lib/distribution/doctor/records/repair.ts'
import { repairModelMap } from '../lib/distribution/doctor/records/repair-model-map.ts'
import { formatReport } from '../lib/distribution/doctor/text.ts'

export default command({
  name: 'doctor',
  part: 'distribution',
  summary: 'Check this machine and the project for problems, and say how to fix each',
  parameters: {
    repair: {
      type: 'string',
      value: 'FILE',
      help: 'Set this damaged file aside and rebuild or restore it. Only the records are then checked.',
    },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'doctor',

  async run({ repair, format }, context) {
    using _index = keepIndexReadOnly()
    const { folder } = context
    if (!existsSync(folder)) {
      throw usageError(`${folder} does not exist`, 'Name a folder in --root.')
    }
    if (repair !== undefined) {
      const done =
        repairModelMap(resolve(folder, repair)) ?? (await repairFile(context.project, repair))
      const output = { ...(await runDoctor(findProject(folder), ['records'])), repair: done }
      const message = `${done.path} is now kept at ${done.kept}. ${done.outcome}`
      return { output, text: wantsText(format) ? formatReport(output) : undefined, message }
    }
    const project = findProject(folder)
    const report = await runDoctor(
      project && (unlessDamaged(() => recoverProject(project)) ?? project),
    )
    return {
      output: report,
      text: wantsText(format) ? formatReport(report) : undefined,
      exitCode: report.healthy ? 0 : 1,
    }
  },
})
