# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Run without asking, and Always ask
about: The policy approves an ordinary tool at once. A tool marked Always ask still waits for a person.
builtIn: sample
approval: { agent: run-without-asking }
steps:
  - send: "Add a note to order 1042: call before delivery"
    expect:
      outcome: completed
      policy: agent
      tools: { executed: add_note }
  - send: Refund order 1042
    expect:
      interrupt: approval
      policy: tool
      tools: { notExecuted: refund_order }
  - decide: approve
    expect: { outcome: completed, tools: { executed: refund_order } }
