/**
 * A shorter value, such as `1` or `true`, is not a secret, and hiding it would garble the record.
 */
const SHORTEST_SECRET = 8

/** Returns a function that removes the secrets from a text, including their JSON-escaped forms. */
export function createRedactor(secrets: string[]): (text: string) => string {
  // Output is redacted line by line, so each line of a longer secret is one of its own.
  const spellings = secrets
    .flatMap((secret) => secret.split(/\r?\n/))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
  return (text) => spellings.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text)
}
