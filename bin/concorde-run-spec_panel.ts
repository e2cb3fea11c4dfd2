import pLimit from 'p-limit'
import type { SpecPanelOutput } from '#schemas/spec-panel-output'
import { operation } from '../lib/execution/runs/operation.ts'
import { convene, deliberate } from '../lib/method/reviews/panel.ts'
import { seatIds } from '../lib/method/reviews/panel-seats.ts'
import { conclude, MOST_AT_ONCE, overall } from '../lib/method/reviews/verdict.ts'

export default operation({
  name: 'spec_panel',
  part: 'method',
  summary: "Have a panel review each Module's Specs, and record its findings as Issues",
  workers: [...seatIds('reviewer', 5), ...seatIds('architect', 2), 'chair'],
  parameters: {
    reviewers: {
      type: 'number',
      value: 'N',
      choices: ['2', '3', '4', '5'],
      help: "How many judge each Module's own Specs; 3 by default.",
    },
    architects: {
      type: 'number',
      value: 'N',
      choices: ['0', '1', '2'],
      help: 'How many judge its place among all Modules; 2 by default.',
    },
  },
  mayBeUnbound: true,

  async steps({ reviewers = 3, architects = 2 }, run) {
    const panels = await pLimit(1).map(run.modules, (module) =>
      convene(run, module, { reviewers, architects }),
    )
    await panels[0]?.chair.requireReady()
    const inTurn = pLimit(MOST_AT_ONCE)
    const reviews = await Promise.all(panels.map((panel) => deliberate(run, panel, inTurn)))
    run.output = overall(reviews) satisfies SpecPanelOutput
    return conclude(run, reviews, 'panel_incomplete')
  },
})
