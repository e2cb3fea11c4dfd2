import pLimit from 'p-limit'
import type { SpecPanelOutput } from '#schemas/spec-panel-output'
import { operation } from '../lib/execution/runs/operation.ts'
import { createPanel, runPanel } from '../lib/method/reviews/panel.ts'
import { listMemberIds } from '../lib/method/reviews/panel-members.ts'
import { combineReviews, summarizeOrThrow } from '../lib/method/reviews/verdict.ts'

export default operation({
  name: 'spec_panel',
  part: 'method',
  summary: "Have a panel review each Module's Specs, and record its findings as Issues",
  workers: [...listMemberIds('reviewer', 5), ...listMemberIds('architect', 2), 'chair'],
  parameters: {
    reviewers: {
      type: 'number',
      value: 'N',
      choices: ['2', '3', '4', '5'],
      help: "How many workers review each Module's own Specs; 3 by default.",
    },
    architects: {
      type: 'number',
      value: 'N',
      choices: ['0', '1', '2'],
      help: 'How many workers review how each Module fits with the others; 2 by default.',
    },
  },
  mayBeUnbound: true,

  async steps({ reviewers = 3, architects = 2 }, run) {
    const panels = await pLimit(1).map(run.modules, (module) =>
      createPanel(run, module, { reviewers, architects }),
    )
    await panels[0]?.chair.requireReady()
    const reviews = await Promise.all(panels.map((panel) => runPanel(run, panel)))
    run.output = combineReviews(reviews) satisfies SpecPanelOutput
    return summarizeOrThrow(run, reviews, 'panel_incomplete')
  },
})
