import { z } from 'zod'

// Zod tries `new Function` as it builds its first schema, which the page's policy forbids. So an
// entry point imports this file before any other script.
z.config({ jitless: true })
