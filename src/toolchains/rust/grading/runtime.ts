/** The module that each instrumented file gets. It names all that it uses, so that it fits any edition and `no_std`. */
import type { Harness } from "../../grading"

/** Names the run of a test binary that a process belongs to. */
export const LAUNCH_VARIABLE = "PARALLAX_LAUNCH"

const LINTS = "warnings, unused_parens, unused_braces, unused_qualifications, unreachable_code"
const CLIPPY = ["all", "pedantic", "nursery", "restriction"].map((group) => `clippy::${group}`).join(", ")

/** Goes before an item with probes, so that neither `deny` nor a linter in the check minds them. */
export const UNLINTED = `#[rustfmt::skip] #[allow(${LINTS}, ${CLIPPY})] `

export const rustString = (text: string) => `r####"${text}"####`

/**
 * A key is the launch, a space and the thread's name, which is the test's.
 * What a build script or a macro has worked out stays in the build, where no switch undoes it. So such an id is marked,
 * and is silent when it is chosen: that reads as `unmeasured`.
 */
export const runtimeModule = (name: string, { folder, hits, chosen, mostFirings }: Harness) => `
${UNLINTED}#[allow(dead_code, unreachable_pub, unused_extern_crates, unused_imports)]
mod ${name} {
    extern crate std;
    use self::std::prelude::v1::*;
    use self::std::{cell::RefCell, env, fs, io::Write, path::Path, process, thread};
    use self::std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const UNREAD: usize = !0;
    const SILENT: usize = !1;
    static CHOSEN: AtomicUsize = AtomicUsize::new(UNREAD);
    static FIRINGS: AtomicUsize = AtomicUsize::new(0);
    self::std::thread_local!(static SEEN: RefCell<Vec<bool>> = RefCell::new(Vec::new()));

    fn append(line: &str) {
        let file = fs::OpenOptions::new().append(true).open(${rustString(hits)});
        // A panic could be caught, and the hit lost.
        if file.and_then(|mut file| file.write_all(line.as_bytes())).is_err() { process::abort() }
    }

    fn is_building() -> bool {
        let program = env::current_exe().unwrap_or_default();
        let name = program.file_stem().and_then(|name| name.to_str()).unwrap_or("").replace('_', "-");
        name.starts_with("build-script-") || name == "rustc" || name == "rustdoc" || name == "clippy-driver"
    }

    fn mark_of(id: usize) -> String {
        self::std::format!("{}/built-{}", ${rustString(folder)}, id)
    }

    fn read_chosen() -> usize {
        let text = fs::read_to_string(${rustString(chosen)}).unwrap_or_else(|_| process::abort());
        let id = text.trim().parse().unwrap_or(0);
        let chosen = if id != 0 && (is_building() || Path::new(&mark_of(id)).exists()) { SILENT } else { id };
        CHOSEN.store(chosen, Relaxed);
        chosen
    }

    fn report(id: usize) {
        if is_building() && fs::write(mark_of(id), "").is_err() { process::abort() }
        append(&match env::var("${LAUNCH_VARIABLE}") {
            Ok(launch) => self::std::format!("{}\\t{} {}\\n", id, launch, thread::current().name().unwrap_or("")),
            Err(_) => self::std::format!("{}\\t\\n", id),
        });
    }

    pub fn on(id: usize) -> bool {
        let chosen = match CHOSEN.load(Relaxed) { UNREAD => read_chosen(), known => known };
        if chosen == SILENT { return false }
        let was_seen = SEEN.try_with(|seen| {
            let seen = &mut *seen.borrow_mut();
            if seen.len() <= id { seen.resize(id + 1, false) }
            self::std::mem::replace(&mut seen[id], true)
        });
        match was_seen { Ok(true) => {} _ => report(id) }
        if id == chosen && FIRINGS.fetch_add(1, Relaxed) == ${mostFirings} {
            append("endless\\n");
            process::exit(1);
        }
        id == chosen
    }

    pub fn probe(id: usize) {
        let _ = on(id);
    }
}
`
