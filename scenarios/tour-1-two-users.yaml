# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Two users, two sets of tools
about: The same request from support and from the warehouse. Only Mai is offered the refund tool, and the agent says why.
builtIn: sample
steps:
  - send: Refund order 1042
    user: Ken
    expect:
      outcome: completed
      tools: { notCalled: refund_order }
      answer: { contains: [is not offered to you, not visible to Ken] }
  - send: Refund order 1042
    user: Mai
    expect:
      interrupt: approval
      tools: { called: refund_order }
  - decide: approve
    expect: { outcome: completed, tools: { executed: refund_order } }
