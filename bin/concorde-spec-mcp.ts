import { command } from '../lib/cli/command.ts'
import { COMMON_PARAMETERS } from '../lib/cli/declaration.ts'
import { refuseOnStderr, serve } from '../lib/cli/mcp/serve.ts'
import { SPEC_SERVICE } from '../lib/spec/mcp/service.ts'

const FAILED = 3

export default command({
  name: 'spec-mcp',
  part: 'spec',
  summary: "Answer an agent's questions about the Specs, as an MCP server on stdio",
  parameters: { root: COMMON_PARAMETERS.root },
  result: 'spec-mcp-answer',

  async run({ root }, { signal }) {
    await serve(SPEC_SERVICE, root, signal)
    return {}
  },

  refuse: refuseOnStderr('spec-mcp', FAILED),
})
