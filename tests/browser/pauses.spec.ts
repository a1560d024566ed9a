import { answer } from '../support/raw-agent.ts'
import { call, interrupted, sse } from '../support/turns.ts'
import { expect, test } from './fixtures.ts'
import { connect, expectAccessible, windowOf } from './window-page.ts'

const REFUND = sse(
  call('t1', 'refund', '{"order":1042}'),
  interrupted({
    id: 'i1',
    type: 'approval',
    message: 'Pay it back?',
    toolCallId: 't1',
    application: 'Payments',
    writes: true,
  }),
)

const pausing =
  (frames) =>
  ({ body }) =>
    body.resume ? answer('Done') : frames

test('two windows answer one approval at the same moment, and one resume goes out', async ({
  page,
  context,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent(pausing(REFUND))
  const ui = await connect(page, app, { url: agent.url })
  await ui.say('Refund')
  await expect(ui.card('Approval')).toContainText(/refund.*in Payments.*writes data.*order.*1042/s)
  await ui.choose(ui.button('Resend'), 'With the same runId')
  await expect(ui.turn(2)).toContainText('The same pause as in turn 1')

  const second = await context.newPage()
  const other = windowOf(second)
  // Delay both replies until both buttons have been pressed.
  const held = []
  await context.route('**/replies', (route) => {
    if (held.push(route) === 2) for (const each of held) each.continue()
  })
  await second.goto(app.url)
  await other.button('Reject').click()
  await ui.button('Approve').dblclick()
  await ui.ended(3, 'completed')
  await other.ended(3, 'completed')

  const resumes = agent.runs.flatMap(({ body }) => body.resume ?? [])
  expect(resumes).toHaveLength(1)
  const decided = new RegExp(`${resumes[0].decision} by User`, 'i')
  for (const { card } of [ui, other]) await expect(card('Approval')).toContainText(decided)
  await expect((resumes[0].decision === 'approved' ? other : ui).card('Approval')).toContainText(
    'already been answered',
  )
})

test('answers are typed, stored one by one across a restart, and only from the right user', async ({
  page,
  app,
  rawAgent,
}) => {
  const args = { reason: '', amount: 10, notify: true, tags: ['a'] }
  const review = {
    id: 'q',
    type: 'review',
    message: 'Check it',
    args,
    suggestions: { reason: ['Broken', 'Late'] },
  }
  const agent = await rawAgent(pausing(sse(interrupted(review))))
  const users = [
    { id: '1', name: 'Owner' },
    { id: '2', name: 'Stranger' },
    { id: '3', name: 'Auditor', readsTranscripts: true },
  ]
  const ui = await connect(page, app, { url: agent.url, users })
  const type = async (question, text) => {
    await ui.card(question).getByRole('textbox').fill(text)
    await ui.button('Answer', ui.card(question)).click()
  }
  await ui.say('Return it')
  await ui.button('Late').click()
  await expect(ui.card('Questions')).toContainText('1 of 4 answered')
  await expectAccessible(page)

  await app.restart('SIGKILL')
  await expect(ui.card('Questions')).toContainText(/Late.*1 of 4 answered/s)
  await ui.choose(ui.userPicker, 'Stranger')
  await expect(ui.button('No')).toBeDisabled()
  await expect(ui.card('Questions')).toContainText('Only Owner')
  await ui.choose(ui.userPicker, 'Auditor')
  await ui.button('No').click()
  await type('amount', 'ten')
  await expect(ui.card('amount')).toContainText('takes a number')
  await type('amount', '１２')
  expect(agent.runs).toHaveLength(1)
  await type('tags', '["b"]')
  await ui.ended(2, 'completed')
  expect(agent.runs[1].body).toMatchObject({
    userId: '1',
    resume: {
      decision: 'answered',
      value: { reason: 'Late', amount: 12, notify: false, tags: ['b'] },
    },
  })
})

test('a choice takes free text, and a sign-in can be claimed without signing in', async ({
  page,
  app,
  rawAgent,
}) => {
  const replies = [
    sse(interrupted({ id: 'i1', type: 'choice', message: 'How fast?', options: ['Slow'] })),
    sse(
      interrupted({
        id: 'i1',
        type: 'authorization',
        message: 'Sign in',
        authorizeUrl: 'https://id.example/go',
      }),
    ),
    answer('No token'),
  ]
  const agent = await rawAgent(({ index }) => replies[index])
  const ui = await connect(page, app, { url: agent.url })
  await ui.say('Ship it')
  await ui.chat.getByRole('textbox', { name: 'How fast?' }).fill('Nhanh nhất')
  await page.keyboard.press('Enter')
  await expect(ui.card('Sign-in').getByRole('link')).toHaveAttribute(
    'href',
    'https://id.example/go',
  )
  await ui.button('Send authorized').click()
  await ui.ended(3, 'completed')
  expect(agent.runs.map(({ body }) => body.resume)).toMatchObject([
    undefined,
    { value: 'Nhanh nhất' },
    { decision: 'authorized' },
  ])
})

test('the card says which setting approved, and an Always ask tool still waits', async ({
  page,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent(pausing(REFUND))
  const ui = await connect(page, app, { url: agent.url })
  await ui.button('Preferences').click()
  await ui.dialog.getByLabel('Default approval mode').selectOption('run-without-asking')
  await ui.button('Save').click()
  await ui.say('Refund')
  await ui.ended(2, 'completed')
  await expect(ui.turn(1)).toContainText('Approved by the policy: the default for all agents')

  await ui.button('Agent settings').click()
  await ui.dialog.getByRole('tab', { name: 'Approvals' }).click()
  await ui.dialog.getByLabel('Always ask for these tools').fill('other, refund')
  await ui.button('Save').click()
  await ui.say('Refund again')
  await expect(ui.turn(3)).toContainText("Waits for you because of the tool's own Always ask")
})

test('under AG-UI, several pauses wait for each other: an approval, an expired one and a frontend tool', async ({
  page,
  app,
  rawAgent,
}) => {
  const agent = await rawAgent(({ body: { threadId, runId }, index }) => {
    const interrupts = [
      { id: 'ok', reason: 'confirmation', message: 'Go on?' },
      {
        id: 'old',
        reason: 'confirmation',
        message: 'Too late?',
        expiresAt: '2020-01-01T00:00:00Z',
      },
    ]
    return sse(
      { type: 'RUN_STARTED', threadId, runId },
      index === 0 ? call('t1', 'locate', '{}') : [],
      {
        type: 'RUN_FINISHED',
        threadId,
        runId,
        ...(index === 0 && { outcome: { type: 'interrupt', interrupts } }),
      },
    )
  })
  const ui = await connect(page, app, { url: agent.url, profile: 'ag-ui' })
  await ui.button('Agent settings').click()
  await ui.dialog.getByRole('tab', { name: 'Frontend tools' }).click()
  await ui.button('Add a tool').click()
  await ui.dialog.getByLabel('Tool 1 name').fill('locate')
  await ui.button('Save').click()
  await ui.say('Where am I?')
  await ui.button('Approve').click()
  await expect(ui.turn(1)).toContainText('The resume waits for 2 more cards.')
  await ui.button('Abandon').click()
  await ui.chat.getByRole('textbox', { name: 'Result of locate' }).fill('Hanoi')
  await ui.button('Answer').click()
  await ui.ended(2, 'completed')
  const { resume, messages } = agent.runs[1].body
  expect(resume.map(({ interruptId }) => interruptId)).toEqual(['ok', 'old'])
  expect(messages.at(-1)).toMatchObject({ role: 'tool', content: 'Hanoi' })
})
