/**
 * A program that cargo starts each test binary through. It notes how, so that a break can run the binary again without
 * cargo, and a doctest without compiling it. The notes are read only here, within the confinement that wrote them.
 */
import type { Harness } from "../../grading"
import { LAUNCH_VARIABLE, rustString } from "./runtime"

/** Lists the variables that a replay has anyway. They may be secret, so they are not written down. */
export const INHERITED_VARIABLE = "PARALLAX_INHERITED"

/**
 * `runner record PROGRAM ARGS…` makes a folder for the launch. `runner replay FILE` runs each line of the file until one
 * fails: a launch, a title where the program prints none, and the tests to run, with tabs between.
 */
export const runnerSource = ({ hits, chosen }: Harness, launches: string) => String.raw`
use std::collections::hash_map::DefaultHasher;
use std::hash::Hasher;
use std::path::Path;
use std::process::{exit, Command, Stdio};
use std::{env, fs, io};

const LAUNCH: &str = "${LAUNCH_VARIABLE}";
const LAUNCHES: &str = ${rustString(launches)};
const DOCTEST_PROGRAM: &str = "RUSTDOC_DOCTEST_BIN_PATH";

fn run(command: &mut Command) -> io::Result<i32> {
    Ok(command.status()?.code().unwrap_or(101))
}

fn record(program: &str, args: &[String]) -> io::Result<i32> {
    let mut command = Command::new(program);
    command.args(args);
    let is_doctest = program.contains("rustdoctest");
    let is_test = is_doctest || Path::new(program).parent().map_or(false, |folder| folder.ends_with("deps"));
    // Without this, doctests that were compiled together would share a process.
    if is_doctest { command.env(DOCTEST_PROGRAM, program); }
    if !is_test || env::var_os(LAUNCH).is_some() {
        // Whoever started it may want to signal it.
        #[cfg(unix)] return Err(std::os::unix::process::CommandExt::exec(&mut command));
        #[cfg(not(unix))] return run(&mut command);
    }

    let inherited = env::var("${INHERITED_VARIABLE}").unwrap_or_default();
    let mut variables = String::new();
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if inherited.split('=').all(|known| known != name) {
            variables += &format!("{}={}\0", name, value.to_string_lossy());
        }
    }
    let (cwd, args) = (env::current_dir()?.display().to_string(), args.join("\0"));
    let mut hasher = DefaultHasher::new();
    hasher.write([program, &cwd, &args, &variables].join("\0").as_bytes());
    let launch = format!("{:x}", hasher.finish());
    let folder = Path::new(LAUNCHES).join(&launch);
    fs::create_dir_all(&folder)?;

    let hits_before = fs::metadata(${rustString(hits)})?.len();
    let code = run(command.env(LAUNCH, &launch))?;
    let is_control = fs::read_to_string(${rustString(chosen)})?.trim() == "0";
    if !is_control || fs::metadata(${rustString(hits)})?.len() == hits_before { return Ok(code) }
    let kept = folder.join("doctest").with_extension(env::consts::EXE_EXTENSION);
    if is_doctest {
        // Only rustdoc knows whether it was meant to fail.
        if code != 0 { return Ok(code) }
        fs::copy(program, &kept)?;
    }
    fs::write(folder.join("cwd"), cwd)?;
    fs::write(folder.join("args"), args)?;
    fs::write(folder.join("variables"), variables)?;
    fs::write(folder.join("program"), if is_doctest { kept.display().to_string() } else { program.to_string() })?;
    Ok(code)
}

fn replay(launch: &str, title: &str, tests: &[&str]) -> io::Result<i32> {
    let noted = |name| fs::read_to_string(Path::new(LAUNCHES).join(launch).join(name));
    let program = noted("program")?;
    let mut command = Command::new(&program);
    command.current_dir(noted("cwd")?).env(LAUNCH, launch);
    for variable in noted("variables")?.split_terminator('\0') {
        let (name, value) = variable.split_at(variable.find('=').unwrap_or(0));
        command.env(name, &value[1..]);
    }
    if program.starts_with(LAUNCHES) { command.env(DOCTEST_PROGRAM, &program); }
    command.args(noted("args")?.split_terminator('\0'));
    if !tests.is_empty() { command.arg("--exact").args(tests); }
    if title.starts_with(' ') { println!("{}", title); }
    if title.is_empty() || title.starts_with(' ') { return run(&mut command) }

    let code = run(command.stdout(Stdio::null()))?;
    let (word, failed) = if code == 0 { ("ok", 0) } else { ("FAILED", 1) };
    println!("   Doc-tests replayed\nrunning 1 test\ntest {} ... {}", title, word);
    println!("test result: {}. {} passed; {} failed; 0 ignored", word, 1 - failed, failed);
    Ok(code)
}

fn main() -> io::Result<()> {
    let args: Vec<String> = env::args().collect();
    if args[1] == "record" { exit(record(&args[2], &args[3..])?) }
    for step in fs::read_to_string(&args[2])?.lines() {
        let words: Vec<&str> = step.split('\t').collect();
        let code = replay(words[0], words[1], &words[2..])?;
        if code != 0 { exit(code) }
    }
    Ok(())
}
`
