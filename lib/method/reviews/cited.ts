import { outputOf, type Worker } from '../worker-steps.ts'

/**
 * A review whose findings have been held to what they cite. Those at fault are sent back once, and if
 * they still are, or the second answer is no result, they are set aside. One invented line number is no
 * reason to lose the others.
 */
export async function citedReview<Claim extends { findings: { title: string }[] }>(
  worker: Worker,
  message: string,
  faultsOf: (finding: Claim['findings'][number]) => (string | false | undefined)[],
) {
  const rejectedIn = ({ findings }: Claim) =>
    findings.flatMap((finding: Claim['findings'][number]) => {
      const reason = faultsOf(finding).filter(Boolean).join('; ')
      return reason ? { finding, reason } : []
    })
  let claim = outputOf<Claim>(await worker.tell(message))
  const reasons = rejectedIn(claim).map(({ finding, reason }) => `"${finding.title}": ${reason}`)
  if (reasons.length > 0) {
    const round = await worker.sendBack(reasons)
    if (round.error?.code !== 'worker_result_invalid') claim = outputOf<Claim>(round)
  }
  const rejected = rejectedIn(claim)
  const findings = claim.findings.filter(
    (each) => !rejected.some(({ finding }) => finding === each),
  )
  return { ...claim, findings: findings as Claim['findings'], rejected }
}
