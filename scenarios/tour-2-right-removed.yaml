# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A right removed between two turns
about: Access is worked out on every turn. The edit goes to a private copy of the organisation file.
builtIn: sample
steps:
  - send: Can I refund?
    expect: { answer: { contains: is offered to you } }
  - organisation: { at: users.mai.applications, remove: refunds }
  - send: Refund order 1042
    expect:
      outcome: completed
      tools: { notCalled: refund_order }
      answer: { contains: [is not offered to you, not visible to Mai] }
