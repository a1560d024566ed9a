# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: An approved refund is paid
about: The agent ends its turn with an approval, and runs the tool only in the turn that resumes it.
builtIn: sample
steps:
  - send: Refund order 1042
    expect:
      outcome: interrupted
      interrupt: approval
      tools: { called: refund_order, notExecuted: refund_order }
  - decide: approve
    expect:
      outcome: completed
      answer: { contains: is refunded }
      tools: { executed: refund_order }
