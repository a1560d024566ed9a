# The organisation that the sample agent works for. The agent reads this file on every turn, so
# an edit applies from the next message. Delete the file to get the original back.
version: 1
id: lantern
name: Lantern Outfitters

# The default for all agents: ask, or run-without-asking.
approvalMode: ask

# What the agent is bound to. A caller is offered only the part that their rights allow.
agent:
  approvalMode: null # null leaves it to the default above
  models: [scripted-large, scripted-small] # the first that remains is used
  skills: [brand-voice, apology, handover, forecast, winter-sale]
  skillsInPrompt: [brand-voice]
  knowledge: [handbook, finance, archive, supplier-wiki]
  tools:
    - lookup_order
    - add_note
    - count_stock
    - export_orders
    - track_parcel
    - refund_order
    - list_refunds
    - write_todos
    - finish_todo
    - list_events

defaultUser: mai
users:
  mai:
    id: "918273645500000042"
    name: Mai
    department: support
    applications: [orders, refunds, workspace, calendar]
    skills: [brand-voice, apology, handover, winter-sale]
    knowledge: [handbook]
  ken:
    id: "918273645500000043"
    name: Ken
    department: warehouse
    applications: [orders, workspace]
    skills: [brand-voice, handover]
    knowledge: [handbook]
    toolsOff: [export_orders]
  linh:
    id: "918273645500000044"
    name: Linh
    department: management
    applications: [calendar, orders, refunds, workspace]
    skills: [brand-voice, apology, handover, forecast]
    knowledge: [handbook, finance, archive]
    connections:
      calendar: { live: true, permissions: [list_events] }

departments:
  support: {}
  warehouse: { blockedModels: [scripted-large] }
  management: {}

# The providers that are configured. `carrier` is not, so nobody is offered track_parcel.
providers:
  scripted: { key: made-up-model-key }
  shop: { key: made-up-shop-key }

models:
  scripted-large: { provider: scripted, served: true }
  scripted-small: { provider: scripted, served: true }

applications:
  orders:
    active: true
    tools:
      lookup_order: { enabled: true, provider: shop }
      add_note: { enabled: true, provider: shop }
      count_stock: { enabled: true, provider: shop }
      export_orders: { enabled: true, provider: shop }
      track_parcel: { enabled: true, provider: carrier }
  refunds:
    active: true
    tools:
      refund_order: { enabled: true, provider: shop, alwaysAsk: true }
      list_refunds: { enabled: true, provider: shop }
  workspace:
    active: true
    tools:
      write_todos: { enabled: true }
      finish_todo: { enabled: true }
  calendar:
    active: true
    authorizeUrl: https://calendar.example/authorize # each user signs in
    tools:
      list_events: { enabled: true }

skills:
  brand-voice:
    published: true
    instructions: Write short, plain sentences, and name the order that you mean.
  apology:
    published: true
    instructions: Say sorry once, say what went wrong, and offer free shipping on the next order.
  handover:
    published: true
    instructions: List the open orders, who waits for what, and the next step for each.
  forecast:
    published: true
    instructions: Take the last four weeks of sales and name the items that will run out first.
  winter-sale:
    published: false
    instructions: Mention that tents are 20% off.

knowledge:
  handbook:
    owner: lantern
    articles:
      Refund policy: We refund an order within 30 days of its delivery, to the original means of payment.
      Shipping policy: Standard shipping takes four days, Express two, and Overnight one.
  finance:
    owner: lantern
    articles:
      Refund budget: Refunds may reach 2% of a month's sales before management reviews them.
  archive:
    owner: lantern
    online: false # a search of it fails
    articles: {}
  supplier-wiki:
    owner: northpeak
    articles:
      Refund terms: The supplier takes back unopened stock within 14 days.

# What the applications hold.
orders:
  1042: { item: Trail backpack, total: 42, status: delivered, refundable: true }
  1043: { item: Two-person tent, total: 189, status: shipped, refundable: true }
  1044: { item: Camping stove, total: 65, status: delivered, refundable: false }

events:
  - { user: mai, at: Tuesday 10:00, title: Support stand-up }
  - { user: linh, at: Tuesday 14:00, title: Supplier call }
  - { user: linh, at: Thursday 09:30, title: Budget review }
