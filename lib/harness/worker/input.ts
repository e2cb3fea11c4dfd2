import { usageError } from '../../base/errors/refusal.ts'
import { decodeText } from '../../base/text/text.ts'
import { readNamedFile } from '../../cli/read.ts'
import { ResultContract } from './result.ts'

export async function readBrief(file: string): Promise<string> {
  const { bytes, name } = await readNamedFile(file)
  const brief = decodeText(bytes, name)
  if (brief.trim() === '') {
    throw usageError(`the brief in ${name} is empty`, 'Say what the worker is to do.')
  }
  return brief
}

export async function readContract(file: string): Promise<ResultContract> {
  const { bytes, name } = await readNamedFile(file)
  return ResultContract.parse(bytes, name)
}
