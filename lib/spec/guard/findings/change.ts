/** One source file before and after the agent changed it. A missing file is empty. */
export interface TextChange {
  path: string
  before: string
  after: string
}

/** The imports and declarations in a Latin-1 file are still ASCII, so invalid bytes are tolerated. */
export function decodeSource(bytes?: Buffer): string {
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n')
}
