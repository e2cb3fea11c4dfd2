import { requireOutput, type Worker } from '../steps/worker.ts'

/**
 * A review whose findings have been held to what they cite. Those at fault are sent back once, and if
 * they still are, or the second answer is no result, they are set aside. One invented line number is no
 * reason to lose the others.
 */
export async function requestCitedReview<Claim extends { findings: { title: string }[] }>(
  worker: Worker,
  message: string,
  validateFinding: (finding: Claim['findings'][number]) => (string | false | undefined)[],
) {
  const findRejected = ({ findings }: Claim) =>
    findings.flatMap((finding: Claim['findings'][number]) => {
      const reason = validateFinding(finding).filter(Boolean).join('; ')
      return reason ? { finding, reason } : []
    })
  let claim = requireOutput<Claim>(await worker.send(message))
  const reasons = findRejected(claim).map(({ finding, reason }) => `"${finding.title}": ${reason}`)
  if (reasons.length > 0) {
    const round = await worker.requestCorrection(reasons)
    if (round.error?.code !== 'worker_result_invalid') claim = requireOutput<Claim>(round)
  }
  const rejected = findRejected(claim)
  const findings = claim.findings.filter(
    (each) => !rejected.some(({ finding }) => finding === each),
  )
  return { ...claim, findings: findings as Claim['findings'], rejected }
}
