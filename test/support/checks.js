/** The checks file of `module.KEY`. Each check is a shell script, or fields with `sh` or `argv`. */
export function checksFile(checks, key = 'a') {
  const definitions = Object.entries(checks).map(([id, given]) => {
    const { sh, ...fields } = typeof given === 'string' ? { sh: given } : given
    return { id, argv: ['sh', '-ec', sh], timeout_seconds: 120, ...fields }
  })
  return { [`.concorde/checks/module.${key}.json`]: { checks: definitions } }
}

/** Runs `checks` as those of `module.a`. The result also has each one's status and log, by id. */
export function check(project, checks, options) {
  const result = project.write(checksFile(checks)).concorde(['check'], options)
  const byId = (read) =>
    Object.fromEntries((result.json.checks ?? []).map((each) => [each.check_id, read(each)]))
  return {
    ...result,
    statuses: byId(({ status }) => status),
    logs: byId(({ log }) => project.read(log)),
  }
}
