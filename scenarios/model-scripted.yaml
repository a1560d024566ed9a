# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: The model is told of a rejection
about: The scenario answers as the model, and reads what the agent sent to it.
builtIn: model
steps:
  - send: I want my money back for order 1042
    model:
      replies:
        - toolCalls: [{ name: refund_order, arguments: { order: 1042 } }]
    expect:
      interrupt: approval
      model: { calls: 1, system: { contains: shop }, tools: { offered: refund_order } }
  - decide: reject
    model:
      replies: ["I have not refunded order 1042."]
    expect:
      outcome: completed
      answer: { contains: not refunded }
      model:
        messages: { contains: [my money back, rejected], notContains: refunded }
