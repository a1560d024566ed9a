# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Three kinds of question
about: A choice, a free-text question, and a form whose answers keep their types.
builtIn: sample
values:
  name: { random: word }
steps:
  - send: Choose a shipping speed
    expect: { interrupt: choice }
  - answer: Express
    expect: { outcome: completed, answer: { contains: Express } }
  - send: Write a gift card
    expect: { interrupt: input }
  - answer: Happy trails, {name}
    expect: { outcome: completed, answer: { contains: "{name}" } }
  - send: Review a discount
    expect: { interrupt: review, questions: [code, percent, notify] }
  - answer: { code: SPRING, percent: 15, notify: false }
    expect: { outcome: completed, answer: { contains: [SPRING, 15] } }
