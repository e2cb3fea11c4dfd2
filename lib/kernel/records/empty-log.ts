/** The warning that a task ends with nothing in its decision log. */
export function describeEmptyLog(task: string, committedLog: string): string {
  return `${START} ${task}. To record what was decided, edit and commit ${committedLog}`
}

export function isAboutEmptyLog(warning: string): boolean {
  return warning.startsWith(START)
}

const START = 'Nobody wrote in the decision log of'
