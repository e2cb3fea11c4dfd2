/** Runs the `git apply` line that a refusal printed, as a user would paste it. */
export function recover(project, stderr) {
  return project.run(['sh', '-c', /git -C .*$/m.exec(stderr)[0]], { cwd: '..' })
}
