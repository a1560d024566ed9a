# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A rejected refund is not paid
about: A rejection goes back to the model as a result that is marked as not executed.
builtIn: sample
steps:
  - send: Refund order 1042
    expect: { outcome: interrupted, interrupt: approval }
  - decide: reject
    expect:
      outcome: completed
      answer: { contains: not refunded }
      tools: { notExecuted: refund_order }
