import '../support/isolated.js'
import { randomInt } from 'node:crypto'
import fc from 'fast-check'
import { assertTidy } from '../support/capped.js'
import { mutations, swellings, swollen } from '../support/fuzz/inputs.js'
import { PARSERS } from '../support/fuzz/parsers.js'
import { sampleProject } from '../support/fuzz/samples.js'
import { ParserThread } from '../support/fuzz/thread.js'
import t from '../support/tap.js'

const seed = Number(process.env.FUZZ_SEED ?? randomInt(2 ** 31))
const effort = Number(process.env.FUZZ_EFFORT ?? 1)
process.stderr.write(`To repeat the fuzz, set FUZZ_SEED=${seed}\n`)

const project = sampleProject(t)

for (const [name, { sample, file, isSlow }] of Object.entries(PARSERS)) {
  t.test(`${name}: each input is answered or refused, in time`, async (t) => {
    const text = sample ?? project.read(file(project.root))
    const thread = new ParserThread(name, project.root)
    t.teardown(() => thread.end())
    t.equal(await thread.parse(text), 'answered', 'the sample is valid')

    const holds = async (inputs, textOf, runs) => {
      const property = fc.asyncProperty(
        inputs,
        async (input) => void (await thread.parse(textOf(input))),
      )
      const numRuns = Math.ceil(runs * effort * (isSlow ? 0.2 : 1))
      const { failed, counterexample, errorInstance } = await fc.check(property, {
        seed,
        numRuns,
        endOnFailure: true,
      })
      t.notOk(failed, `FUZZ_SEED=${seed} ${errorInstance?.message ?? ''}`, {
        input: counterexample?.[0],
      })
    }
    await holds(mutations(text), String, 200)
    await holds(swellings(text), swollen, 40)
    if (file) project.write({ [file(project.root)]: text })
    assertTidy(project)
  })
}
