# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Two questions, with a restart between
about: Answers are stored one by one. The resume goes out with the last, even after a restart.
builtIn: sample
steps:
  - send: Arrange a return
    expect: { interrupt: review, questions: [order, reason] }
  - answer: { order: 1042 }
    expect: { outcome: interrupted, questions: reason }
  - restart: platform
  - answer: { reason: Damaged }
    expect:
      outcome: completed
      answer: { contains: [order 1042, Damaged] }
