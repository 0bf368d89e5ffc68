/** A `ProjectFiles` in memory. Objects stand for JSON files. */
export const snapshot = (files) => ({
  paths: Object.keys(files),
  read: async (path) => {
    if (!Object.hasOwn(files, path)) return null
    return typeof files[path] === "string" ? files[path] : JSON.stringify(files[path])
  },
})
