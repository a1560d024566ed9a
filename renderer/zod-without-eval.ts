import { z } from 'zod'

// Zod tries `new Function` when it builds its first schema, which the content security policy
// forbids. Each entry point must import this file before any other script.
z.config({ jitless: true })
