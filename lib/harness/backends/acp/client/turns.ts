import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk'
import { pathsOf } from './permission.ts'
import { print } from './protocol.ts'

const TEXTS = { agent_message_chunk: 'message', agent_thought_chunk: 'thought' } as const

/** Follows what the model says and calls, and counts its replies. */
export class Turns {
  /** The replies of the model so far. */
  count = 0
  /** What it has said since its last tool call. */
  lastWords = ''
  lastChunk = ''
  /** True while a `usage_update` would be that of an earlier launch. */
  mayRepeatUsage = false
  readonly #countsReplies: boolean
  readonly #open = new Map<string, { call: ToolCallUpdate; isPrinted: boolean }>()
  #isReplyDue = true
  #unprinted: { type: 'message' | 'thought'; text: string } | undefined

  constructor(countsReplies = false) {
    this.#countsReplies = countsReplies
  }

  /** Call before each prompt. */
  begin(): void {
    this.lastWords = ''
    this.#isReplyDue = true
    this.#open.clear()
  }

  /** Returns true if the tools have ended, so that the agent is about to ask the model again. */
  add(update: SessionUpdate): boolean {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type === 'text')
          this.#addText(TEXTS[update.sessionUpdate], update.content.text)
        return false
      case 'usage_update':
        if (this.#countsReplies && !this.mayRepeatUsage) this.count++
        this.mayRepeatUsage = false
        return false
      case 'tool_call':
      case 'tool_call_update': {
        const { sessionUpdate, ...call } = update
        return this.#addCall(call, sessionUpdate === 'tool_call')
      }
      default:
        return false
    }
  }

  /** An agent that asks about a call may leave out what it has said of that call before. */
  complete(asked: ToolCallUpdate): ToolCallUpdate {
    this.#addCall(asked, true)
    const open = this.#open.get(asked.toolCallId)
    if (open) this.#announce(open)
    return open?.call ?? asked
  }

  /** Text is printed whole, since a secret that is split over two lines would not be redacted. */
  flush(): void {
    if (this.#unprinted) print(this.#unprinted)
    this.#unprinted = undefined
  }

  #addText(type: 'message' | 'thought', text: string): void {
    this.#noticeReply()
    if (this.#unprinted?.type !== type) this.flush()
    this.#unprinted = { type, text: (this.#unprinted?.text ?? '') + text }
    if (type === 'thought') return
    this.lastWords += text
    this.lastChunk = text
  }

  #addCall(update: ToolCallUpdate, mayBeNew: boolean): boolean {
    const id = update.toolCallId
    const known = this.#open.get(id)
    if (!known && !mayBeNew) return false
    if (!known) {
      this.#noticeReply()
      this.flush()
      this.lastWords = ''
    }
    const stated = Object.entries(update).filter(
      ([, value]) =>
        value !== null && value !== undefined && (!Array.isArray(value) || value.length > 0),
    )
    const open = {
      isPrinted: false,
      ...known,
      call: { ...update, ...known?.call, ...Object.fromEntries(stated) },
    }
    this.#open.set(id, open)
    const { status = 'pending' } = open.call
    // While a call is pending, the model may still be writing its arguments.
    if (status === 'pending') return false
    this.#announce(open)
    if (status === 'in_progress') return false
    print({ type: 'tool_result', call: open.call })
    this.#open.delete(id)
    this.#isReplyDue = this.#open.size === 0
    return this.#isReplyDue
  }

  #announce(open: { call: ToolCallUpdate; isPrinted: boolean }): void {
    const { content, rawOutput, ...call } = open.call
    const locations = pathsOf(open.call).map((path) => ({ path }))
    if (!open.isPrinted) print({ type: 'tool_call', call: { ...call, locations } })
    open.isPrinted = true
  }

  #noticeReply(): void {
    if (this.#isReplyDue && !this.#countsReplies) this.count++
    this.#isReplyDue = false
    this.mayRepeatUsage = false
  }
}
