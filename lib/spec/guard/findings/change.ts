/** One source file before and after the agent changed it. A missing file is empty. */
export interface TextChange {
  path: string
  before: string
  after: string
}

/** The imports and declarations in a Latin-1 file are still ASCII, so invalid bytes are tolerated. */
export function decodeSource(bytes?: Buffer): string {
  const encoding = bytes?.[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8'
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
}
