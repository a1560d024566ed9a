# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A sign-in is asked for, and declined
about: The calendar needs each user's own sign-in. Mai has none and declines; Linh has signed in before.
builtIn: sample
steps:
  - send: What is on my calendar?
    user: Mai
    expect: { outcome: interrupted, interrupt: authorization }
  - decide: reject
    expect: { outcome: completed, answer: { contains: did not sign in } }
  - send: What is on my calendar?
    user: Linh
    expect:
      outcome: completed
      tools: { executed: list_events }
