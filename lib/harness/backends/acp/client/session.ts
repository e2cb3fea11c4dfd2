import {
  type ClientContext,
  PROTOCOL_VERSION,
  RequestError,
  type SessionConfigOption,
  type SetSessionConfigOptionResponse,
} from '@agentclientprotocol/sdk'
import { didYouMean } from '../../../../base/errors/suggest.ts'
import { Ending, type Job, print } from './protocol.ts'

const NOUNS = { model: 'model', thought_level: 'reasoning level', mode: 'mode' }
const MOST_LISTED = 30

interface Session {
  id: string
  isResumed: boolean
  options: SessionConfigOption[]
}

/** Goes on with the earlier conversation if the agent can, and otherwise begins a new one. */
export async function openSession(agent: ClientContext, job: Job): Promise<Session> {
  const { protocolVersion, agentCapabilities: can } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  })
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw unfit(
      `it speaks version ${protocolVersion} of the Agent Client Protocol`,
      `Use a release of it that speaks version ${PROTOCOL_VERSION}.`,
    )
  }
  // Loading also replays the whole conversation.
  const method = can?.sessionCapabilities?.resume
    ? 'session/resume'
    : can?.loadSession && 'session/load'
  const session = (method && (await reopen(agent, job, method))) || (await create(agent, job))
  if (job.earlier && !session.isResumed) {
    const text = 'the agent could not resume its conversation, so it gets all the messages again'
    print({ type: 'note', text })
  }
  for (const choice of job.choices ?? []) await choose(agent, session, choice)
  return session
}

async function reopen(
  agent: ClientContext,
  { earlier, root }: Job,
  method: 'session/resume' | 'session/load',
): Promise<Session | undefined> {
  if (!earlier) return undefined
  const { sessionId } = earlier
  try {
    const reply = await agent.request(method, { sessionId, cwd: root, mcpServers: [] })
    return { id: sessionId, isResumed: true, options: reply?.configOptions ?? [] }
  } catch (error) {
    if (!(error instanceof RequestError)) throw error
    console.error(`${method} failed: ${error.message} ${JSON.stringify(error.data ?? '')}`)
    return undefined
  }
}

async function create(agent: ClientContext, { root, needsTitle }: Job): Promise<Session> {
  const { sessionId, configOptions } = await agent.request('session/new', {
    cwd: root,
    mcpServers: [],
  })
  if (needsTitle) await agent.request('session/set_title', { sessionId, title: 'Concorde' })
  return { id: sessionId, isResumed: false, options: configOptions ?? [] }
}

/** An agent that lacks the model may take another without a word, so its answer is checked too. */
async function choose(
  agent: ClientContext,
  session: Session,
  { category, value }: NonNullable<Job['choices']>[number],
): Promise<void> {
  const find = () => session.options.find((each) => each.category === category)
  const option = find()
  if (option?.currentValue === value) return
  const groups: { value?: string; options?: { value: string }[] }[] =
    option?.type === 'select' ? option.options : []
  const offered = groups.flatMap(
    (each) => each.value ?? each.options?.map(({ value }) => value) ?? [],
  )
  if (option && offered.includes(value)) {
    const request = { sessionId: session.id, configId: option.id, value }
    session.options = (
      await agent.request<SetSessionConfigOptionResponse>('session/set_config_option', request)
    ).configOptions
    if (find()?.currentValue === value) return
  }
  const others = offered.filter((each) => each !== value)
  throw unfit(
    `it does not offer the ${NOUNS[category]} "${value}"`,
    others.length > 0
      ? `${didYouMean(value, others)}It offers: ${others.slice(0, MOST_LISTED).join(', ')}.`
      : `It offers no choice of ${NOUNS[category]} here. Check the model map and .concorde/workers.json.`,
  )
}

function unfit(message: string, remedy: string): Ending {
  return new Ending({ kind: 'unfit', message, remedy })
}
