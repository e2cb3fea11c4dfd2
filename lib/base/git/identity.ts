import { git } from './call.ts'

/** `Name <address>` as a commit in `folder` would have it. Undefined if Git would refuse to commit. */
export async function findIdentity(folder: string, role: 'AUTHOR' | 'COMMITTER') {
  const identityAndTime = await git(folder, ['var', `GIT_${role}_IDENT`], { answers: [128] })
  return identityAndTime.replace(/>.*/, '>') || undefined
}
