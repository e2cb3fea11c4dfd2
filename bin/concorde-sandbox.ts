import { ALLOW_PARAMETER } from '../lib/cli/allow.ts'
import { command } from '../lib/cli/command.ts'
import { refusalReply } from '../lib/cli/errors.ts'
import { GRANT_PARAMETERS } from '../lib/harness/grant-source.ts'
import { SANDBOX_ACTOR, SANDBOX_FAILED } from '../lib/harness/sandbox.ts'
import { answerSandboxRequest } from '../lib/harness/sandbox-request.ts'
import { FORWARDER } from '../lib/kernel/sandbox/network.ts'

export default command({
  name: 'sandbox',
  part: 'harness',
  summary: 'Run any program inside a grant, and apply its changes if the grant allows them',
  parameters: {
    ...GRANT_PARAMETERS,
    allow: ALLOW_PARAMETER,
    network: { type: 'switch', help: "Let the program use the machine's whole network." },
    hosts: {
      type: 'ids',
      value: 'HOST',
      help: 'Let it reach only these hosts, such as api.example.com or localhost:5432.',
    },
    read: { type: 'list', value: 'PATH', help: 'Also show this file or folder, read-only.' },
    env: { type: 'list', value: 'NAME', help: 'Pass this environment variable to the program.' },
    'dry-run': { type: 'switch', help: 'Print what would be visible, and run nothing.' },
    report: { type: 'string', value: 'FILE', help: 'Save the audit in FILE as JSON.' },
    recover: {
      type: 'switch',
      help: 'Only finish or undo a round that was killed while it was being applied. Every command does this first.',
    },
    command: {
      type: 'list',
      position: 'command',
      value: 'CMD',
      help: 'The program and its arguments.',
    },
  },
  programs: [FORWARDER],
  result: 'view',
  refuse: (refusal) => refusalReply(refusal, SANDBOX_ACTOR, SANDBOX_FAILED),
  remembersAnswers: true,
  run: answerSandboxRequest,
})
