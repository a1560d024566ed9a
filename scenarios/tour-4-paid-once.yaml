# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A refund resumed twice is paid once
about: A rejected refund shows as not executed. An approved one is paid once, even if its resume is sent again.
builtIn: sample
steps:
  - send: Refund order 1042
    expect: { interrupt: approval }
  - decide: reject
    expect:
      answer: { contains: not refunded }
      tools: { notExecuted: refund_order }
  - send: Refund order 1042
    expect: { interrupt: approval }
  - id: approval
    decide: approve
    expect: { tools: { executed: refund_order } }
  - name: Send the resume again
    resend: approval
    expect: { outcome: completed, answer: { contains: not run again } }
  - send: How many refunds were paid for order 1042?
    expect: { answer: { contains: has 1 refund } }
