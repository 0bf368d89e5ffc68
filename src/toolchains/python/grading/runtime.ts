/** The function that probes and switches call. Each instrumented file carries it, so it needs no path or variable. */
import type { Harness } from "../../grading"

/** A builtin, so that no module or class gains a name. A name that ends in two underscores is not mangled. */
const ON = "__parallax__"
/** Names the file in which a runner keeps the key of its present test, for the processes that tests start. */
export const KEY_FILE = "PARALLAX_KEY_FILE"

export const on = (id: number) => `${ON}(${id})`

/** Bytes mean the same whatever encoding the file declares. */
export const pathLiteral = (path: string) => `bytes.fromhex('${Buffer.from(path).toString("hex")}')`

/** It holds on to the system's own calls, since tests replace those of `os`, `io` and `open`. */
export const runtimeOf = ({ hits, chosen, mostFirings }: Harness) => `
import atexit, builtins, sys
def install():
    system = __import__('nt' if 'nt' in sys.builtin_module_names else 'posix')
    start, read, write, close, end = system.open, system.read, system.write, system.close, system._exit
    frame_at, binary, hits = sys._getframe, getattr(system, 'O_BINARY', 0), ${pathLiteral(hits)}
    def content(path):
        file = start(path, system.O_RDONLY | binary)
        data = read(file, 1 << 16)
        close(file)
        return data
    def put(path, data, flags):
        file = start(path, system.O_WRONLY | binary | flags)
        write(file, data)
        close(file)
    def outlasts_test(frame):
        # What an import or a cache works out is also seen by later tests, which do not come here.
        while frame:
            code, names = frame.f_code, frame.f_globals
            if code.co_name == '_call_with_frames_removed' or (code.co_filename, code.co_name) in on.remembering:
                return True
            if type(names.get(code.co_name)).__name__ == '_lru_cache_wrapper':
                return True
            frame = frame.f_back
    def follow():
        # A child may serve many tests. One that is too busy to keep asking counts for all of them.
        on.asked += 1
        on.is_child = on.asked < 3000
        try:
            key = content(on.key_file) if on.is_child else b''
        except OSError:
            key = b''
        if key != on.key:
            on.key, on.seen = key, set()
    def on(id):
        if on.is_child:
            follow()
        if id not in on.seen:
            key = b'' if on.key and outlasts_test(frame_at(1)) else on.key
            put(hits, b'%d\\t%s\\n' % (id, key), system.O_APPEND)
            on.seen.add(id)
        if id != chosen:
            return False
        on.firings += 1
        if on.firings > ${mostFirings}:
            put(hits, b'endless\\n', system.O_APPEND)
            end(1)
        return True
    def enter(key):
        on.key, on.seen = key, set()
        put(on.key_file, key, system.O_CREAT | system.O_TRUNC)
    def forked():
        on.is_child = bool(on.key_file)
    def outlive_builtins():
        # Python resets the builtins before it calls the last finalisers.
        while on.modules:
            on.modules.pop()['${ON}'] = on
    chosen = int(content(${pathLiteral(chosen)}))
    on.key_file = system.environ.get(b'${KEY_FILE}') or system.environ.get('${KEY_FILE}')
    on.key, on.seen, on.asked, on.firings, on.modules, on.remembering, on.enter = b'', set(), 0, 0, [], set(), enter
    forked()
    if not binary:
        system.register_at_fork(after_in_child=forked)
    atexit.register(outlive_builtins)
    builtins.${ON} = on
if not hasattr(builtins, '${ON}'):
    install()
on = builtins.${ON}
`

/** One simple statement. `remembering` names the file's functions whose results outlast a call. */
export function bootOf(harness: Harness, remembering: string[]) {
  const register = [
    // Kept among its globals, the module would be finalised too late.
    "on.modules.append(globals().pop('module'))",
    "on.remembering.update((sys._getframe(1).f_code.co_filename, name) for name in remembering)",
  ]
  const source = runtimeOf(harness).replace(/^ *#.*\n/gm, "") + register.join("\n")
  return `exec(${JSON.stringify(source)}, {"module": globals(), "remembering": ${JSON.stringify(remembering)}})`
}
