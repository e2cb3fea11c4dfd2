/**
 * Loaded into Concorde with --require. It numbers the file moves by which a round is applied or
 * undone, and runs the shell script STEP_SCRIPT just before the one numbered STEP. $PPID is Concorde.
 */
const { execSync } = require('node:child_process')
const fs = require('node:fs')

let step = 0
for (const name of ['renameSync', 'linkSync', 'unlinkSync', 'rmdirSync', 'rmSync']) {
  const original = fs[name]
  fs[name] = (...args) => {
    const isStep = step > 0 || String(args).includes('concorde/apply')
    if (isStep && ++step === Number(process.env.STEP)) {
      fs.writeFileSync(process.env.STEP_REACHED, `${name} ${args}`)
      execSync(process.env.STEP_SCRIPT)
    }
    return original(...args)
  }
}
