/** A shorter value, such as `1` or `true`, is no secret, and hiding it would garble the record. */
const SHORTEST_SECRET = 8

/** A function that takes the secrets out of a text, also where JSON has escaped them. */
export function createRedactor(secrets: string[]): (text: string) => string {
  // Output is redacted line by line, so each line of a longer secret is one of its own.
  const spellings = secrets
    .flatMap((secret) => secret.split(/\r?\n/))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
  return (text) => spellings.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text)
}
