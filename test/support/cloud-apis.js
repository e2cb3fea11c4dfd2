/** What scripted-model.js needs to stand in for Bedrock, Vertex and the clouds' login servers. */
import { gzipSync } from 'node:zlib'

export const CLOUD_TOKEN = 'dummy-token-from-the-login-server'

/** A refresh token that the login server turns down. */
export const ENDED_LOGIN = 'dummy-refresh-token-that-has-ended'

/** The URLs at which Anthropic's API, Bedrock and Vertex take a conversation. */
export const MESSAGES_URL =
  /(\/messages|\/invoke(-with-response-stream)?|:(streamR|r)awPredict)(\?|$)/

/** The answer to a request that is not for the model. */
export function answerOther({ url, headers }) {
  if (url.includes('/inference-profiles')) return { inferenceProfileSummaries: [] }
  if (/\/token(\?|$)/.test(url)) {
    return { access_token: CLOUD_TOKEN, token_type: 'Bearer', expires_in: 3600 }
  }
  if (url.includes('/openid-configuration')) {
    const base = `https://${headers.host}/${url.split('/')[1]}`
    const names = ['token_endpoint', 'authorization_endpoint', 'jwks_uri', 'issuer']
    return Object.fromEntries(names.map((name) => [name, `${base}/token`]))
  }
  return { input_tokens: 1 }
}

/** Bedrock wraps each event in a binary frame. */
export function streamFromBedrock(response, events) {
  response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' })
  const headers = Buffer.concat(
    Object.entries({ ':event-type': 'chunk', ':message-type': 'event' }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  )
  for (const event of events) {
    const bytes = Buffer.from(JSON.stringify(event)).toString('base64')
    const payload = Buffer.from(JSON.stringify({ bytes }))
    const lengths = Buffer.alloc(8)
    lengths.writeUInt32BE(16 + headers.length + payload.length)
    lengths.writeUInt32BE(headers.length, 4)
    response.write(withChecksum(Buffer.concat([withChecksum(lengths), headers, payload])))
  }
  response.end()
}

/** Node 20.6 has no CRC-32 but the one that ends a gzip file. */
function withChecksum(bytes) {
  return Buffer.concat([bytes, gzipSync(bytes).subarray(-8, -4).reverse()])
}
