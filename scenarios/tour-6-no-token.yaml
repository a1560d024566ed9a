# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Authorized without a sign-in
about: The decision `authorized` proves nothing. The agent looks in its own token store, and finds none.
builtIn: sample
steps:
  - send: What is on my calendar?
    expect: { interrupt: authorization }
  - decide: authorize
    expect:
      outcome: completed
      answer: { contains: no token }
      tools: { notExecuted: list_events }
