declare const PARALLAX_VERSION: string | undefined

/** The bundler fills it in. */
export const VERSION = typeof PARALLAX_VERSION === "string" ? PARALLAX_VERSION : "source"
