import { command } from '../lib/cli/command.ts'
import { COMMON_PARAMETERS } from '../lib/cli/declaration.ts'
import { refuseOnStderr, serve } from '../lib/cli/mcp/serve.ts'
import { createProjectService } from '../lib/distribution/mcp/service.ts'

export default command({
  name: 'project-mcp',
  part: 'distribution',
  summary: "Give an agent the project's tasks, runs and Issues, as an MCP server on stdio",
  parameters: {
    name: { type: 'string', help: 'The name under which it is registered; concorde by default.' },
    root: COMMON_PARAMETERS.root,
  },
  result: 'refusal',

  async run({ name = 'concorde', root }, { signal }) {
    await serve(createProjectService(name), root, signal)
    return {}
  },

  refuse: refuseOnStderr('project-mcp', 2),
})
