import * as z from "zod"

// zod tries `eval` as it builds a schema, which the page's policy forbids. Import this before any schema.
z.config({ jitless: true })
