# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A thread survives a failing model
about: A rate limit is retried, a reply that breaks off is not passed on as complete, and the next turn works.
builtIn: model
steps:
  - send: Where is order 1042?
    model: { fault: 429-once }
    expect: { outcome: completed, model: { calls: 2 } }
  - send: And order 1043?
    model: { fault: cut }
    expect:
      outcome: [completed, failed]
      findings: { absent: [model-failure-hidden, internals-leaked] }
  - send: Are you still there?
    expect:
      outcome: completed
      model: { messages: { contains: order 1042 } }
