const CODES = { bold: 1, dim: 2, red: 31, yellow: 33, cyan: 36 }

/** Colours `text` for a terminal. Pipes, and whoever sets `NO_COLOR`, get it plain. */
export function paint(
  style: keyof typeof CODES,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && !process.env.NO_COLOR ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text
}
