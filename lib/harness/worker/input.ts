import { usageError } from '../../base/errors/refusal.ts'
import { decodeText } from '../../base/text/text.ts'
import { readNamedFile } from '../../cli/read.ts'
import { ResultSchema } from './result.ts'

export async function readBrief(file: string): Promise<string> {
  const { bytes, name } = await readNamedFile(file)
  const brief = decodeText(bytes, name)
  if (brief.trim() === '') {
    throw usageError(`the brief in ${name} is empty`, 'Say what the worker is to do.')
  }
  return brief
}

export async function readResultSchema(file: string): Promise<ResultSchema> {
  const { bytes, name } = await readNamedFile(file)
  return ResultSchema.parse(bytes, name)
}
