import { command } from '../lib/cli/command.ts'
import { complete } from '../lib/distribution/completion/complete.ts'
import {
  formatOffer,
  readShellScript,
  SCRIPTS,
  SHELLS,
} from '../lib/distribution/completion/shells.ts'

export default command({
  name: 'completion',
  part: 'distribution',
  summary: "Print the script that completes Concorde's commands in a shell",
  parameters: {
    shell: {
      type: 'string',
      position: 'argument',
      required: true,
      choices: SHELLS,
      help: 'The shell.',
    },
    line: {
      type: 'string',
      value: 'TEXT',
      help: 'Print the completions for this command line, not the script. The script uses this flag.',
    },
  },
  result: 'completion',
  assets: [SCRIPTS],

  async run({ shell, line }, { folder }) {
    if (line === undefined) {
      const script = readShellScript(shell)
      return { output: { script }, text: script }
    }
    const offer = await complete(line, folder)
    return { output: offer, text: formatOffer(shell, offer) }
  },
})
