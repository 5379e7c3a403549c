//! This program in the roles that cargo and rustdoc call it for.
//!
//! As rustc's wrapper it adds the runtime, and writes down each call.
//! As the runner of tests and as rustdoc it writes down
//! how cargo would have started them, so that they can be started again for each mutant.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use mutants_engine::weave::CAPPED;
use serde::{Deserialize, Serialize};

use super::compilation::{self, Compilation};
use super::runtime;
use super::stand_in::StandIn;
use crate::config::value_of;
use crate::{files, parallel};

pub const RUSTC: &str = "mutants-rustc";
pub const RUSTDOC: &str = "mutants-rustdoc";
/// Started by a merged doctest binary in the place of each of its doctests.
const DOCTEST: &str = "mutants-doctest";
const RECORDER: &str = "mutants-recorder";
const RECORD_TEST: &str = "__record-test";
pub const KEEP_DOCTEST: &str = "__keep-doctest";
pub const IN_TURN: &str = "__in-turn";
pub const PRINT_TO: &str = "__print-to";

/// Where the wrapper finds the shadow and the runtime.
pub const BUILD_DIR: &str = "CARGO_MUTATE_BUILD_DIR";
/// The manifest of each member in the shadow, a line each.
pub const MEMBERS: &str = "CARGO_MUTATE_MEMBERS";
pub const USER_WRAPPER: &str = "CARGO_MUTATE_WRAPPER";
pub const USER_RUSTDOC: &str = "CARGO_MUTATE_RUSTDOC";
/// The folder to write records in. Set only for the call of cargo or rustdoc that is recorded.
pub const RECORDS: &str = "CARGO_MUTATE_RECORDS";
/// With this, the wrapper answers cargo's questions and compiles nothing.
pub const REFUSE: &str = "CARGO_MUTATE_REFUSE";
/// `true` or `false`: whether members get debug information, whatever their profile says.
pub const DEBUG_INFO: &str = "CARGO_MUTATE_DEBUG_INFO";
/// With this, members are compiled with no incremental state, which cargo does not notice.
pub const AT_ONCE: &str = "CARGO_MUTATE_AT_ONCE";
/// The test programs that are not to be compiled, a line each, by the stems of their files.
pub const SKIP: &str = "CARGO_MUTATE_SKIP";
/// With this, a member's compiler is ended at the first error that it finds in the code.
pub const FIRST_ERROR: &str = "CARGO_MUTATE_FIRST_ERROR";
pub const MERGED_INDEX: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";
const MERGED_BINARY: &str = "CARGO_MUTATE_MERGED";
/// Printed before a record's name, so that rustdoc shows it under the doctest's name.
pub const TOKEN: &str = "mutants-record:";

/// How a program was about to be started.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub is_rustdoc: bool,
    pub program: OsString,
    pub args: Vec<OsString>,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
}

/// Where a build folder has this program under the name of a role.
pub fn program(folder: &Path, role: &str) -> PathBuf {
    folder.join(format!("{role}{EXE_SUFFIX}"))
}

pub fn install(folder: &Path) -> Result<()> {
    let own = mutants_os::own_executable();
    for path in [RUSTC, RUSTDOC, DOCTEST, RECORDER].map(|role| program(folder, role)) {
        if !cfg!(windows) {
            files::remove(&path)?;
            mutants_os::symlink(&own, path)?;
        } else if files::stamp(&path) != files::stamp(&own) {
            files::copy(&own, &path, own.metadata()?.modified()?.into())?;
        }
    }
    Ok(())
}

/// The runner that has a cargo in `cwd` write down its tests. Cargo splits it at each space.
pub fn recorder(folder: &Path, cwd: &Path) -> String {
    let recorder = program(folder, RECORDER);
    let ways = [
        pathdiff::diff_paths(&recorder, cwd),
        Some(mutants_os::own_executable()),
    ];
    let mut ways = ways.into_iter().flatten();
    let way = ways.rfind(|way| !way.to_string_lossy().contains(char::is_whitespace));
    format!("{} {RECORD_TEST}", way.unwrap_or(recorder).display())
}

/// None if this is an ordinary start.
pub fn serve() -> Option<Result<ExitCode>> {
    let args: Vec<OsString> = env::args_os().collect();
    let own_name = Path::new(args.first()?).file_stem()?.to_str()?;
    let role = args.get(1).and_then(|role| role.to_str());
    Some(match (own_name, role, &args[1..]) {
        (RUSTC, _, [rustc, rest @ ..]) => wrap_rustc(rustc, rest),
        (RUSTDOC, _, rest) => rustdoc(rest),
        (DOCTEST, ..) => announce(env::var_os(MERGED_BINARY)?),
        // Nextest asks a program for its tests before it starts any.
        (_, Some(RECORD_TEST), [_, test, rest @ ..])
            if rest.starts_with(&["--list".into(), "--format".into()]) =>
        {
            become_program(Command::new(test).args(rest))
        }
        (_, Some(RECORD_TEST), [_, test, rest @ ..]) => {
            record(false, test.clone(), rest).map(|_| ExitCode::SUCCESS)
        }
        (_, Some(KEEP_DOCTEST), [_, doctest, ..]) => keep_doctest(doctest.as_ref()),
        (_, Some(PRINT_TO), [_, file, program, rest @ ..]) => print_to(file, program, rest),
        (_, Some(IN_TURN), _) => in_turn(),
        _ => return None,
    })
}

/// The records in a folder with their names, oldest first.
pub fn read_records(folder: &Path) -> Result<Vec<(String, Record)>> {
    let mut records = Vec::new();
    for entry in
        files::under(folder).filter(|entry| entry.path().extension() == Some("json".as_ref()))
    {
        let record = serde_json::from_slice(&fs::read(entry.path())?)?;
        records.push((entry.file_name().to_string_lossy().into_owned(), record));
        // It holds the environment, which may hold secrets.
        fs::remove_file(entry.path())?;
    }
    Ok(records)
}

fn wrap_rustc(rustc: &OsStr, args: &[OsString]) -> Result<ExitCode> {
    let mut command = match env::var_os(USER_WRAPPER) {
        Some(wrapper) => {
            let mut command = Command::new(wrapper);
            command.arg(rustc);
            command
        }
        None => Command::new(rustc),
    };
    let words = compilation::arguments(args);
    let is_member = is_unit_of_member(&words);
    match is_member && env::var_os(AT_ONCE).is_some() {
        true => command.args(without_incremental(args)),
        false => command.args(args),
    };
    command.envs(allocator_setting());
    if value_of(&words, "--crate-name").is_none() {
        return become_program(&mut command);
    }
    if env::var_os(REFUSE).is_some() && value_of(&words, "--out-dir").is_some() {
        return Ok(ExitCode::FAILURE);
    }
    command.args(runtime_flags(&words));
    let target = Path::new(&env::var_os(BUILD_DIR).unwrap_or_default()).join("target");
    let (call, skipped) = (
        Compilation::new(&words, &target),
        env::var(SKIP).unwrap_or_default(),
    );
    if let Some(call) = (call.as_ref()).filter(|it| skipped.lines().any(|stem| stem == it.stem)) {
        // With no program, cargo asks for it again next time.
        files::remove(&call.program())?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some((call, stand_in)) = call.as_ref().zip(StandIn::asked_for(&target)) {
        return (stand_in.make(call, rustc, (args, &words))).map(|()| ExitCode::SUCCESS);
    }
    // Only the build folders whose units are read have this folder.
    let mut call = call.filter(|_| target.join(compilation::FOLDER).is_dir());
    if !is_member {
        call.map_or(Ok(()), |call| call.save(&target))?;
        return become_program(&mut command);
    }
    if !caps_lints(&words) {
        command.args(["--cap-lints=warn", "-Aunused", "--cfg", CAPPED]);
    }
    match env::var(DEBUG_INFO).map(|value| value == "true") {
        Ok(true) => _ = command.args(["-Cdebuginfo=2", "-Cstrip=none"]),
        Ok(false) => _ = command.args(["-Cdebuginfo=0", "-Cstrip=debuginfo"]),
        Err(_) => {}
    }
    let started = Instant::now();
    let Some(status) = run_with_capped_lints(command)? else {
        return Ok(ExitCode::FAILURE);
    };
    if let Some(call) = call.as_mut().filter(|_| status.success()) {
        call.time = started.elapsed();
        let asked = Command::new(rustc).args(args).arg("--print=cfg").output()?;
        ensure!(
            asked.status.success(),
            "`rustc --print=cfg` failed: {}",
            asked.status
        );
        call.cfgs = Some(String::from_utf8_lossy(&asked.stdout).into_owned());
        call.save(&target)?;
    }
    let code = status
        .code()
        .with_context(|| format!("rustc ended with {status}"))?;
    Ok(ExitCode::from(code as u8))
}

fn without_incremental(args: &[OsString]) -> Vec<OsString> {
    let is_option = |pair: &[OsString]| {
        pair[0] == "-C" && pair[1].as_encoded_bytes().starts_with(b"incremental=")
    };
    match args.windows(2).position(is_option) {
        Some(at) => [&args[..at], &args[at + 2..]].concat(),
        None => args.to_vec(),
    }
}

/// For rustc's allocator. Page faults are a large part of a short compilation, above all in a
/// virtual machine, and huge pages save half of them. Each arena begins by clearing several of those,
/// so there are few arenas.
pub fn allocator_setting() -> Option<(OsString, OsString)> {
    const VARIABLE: &str = "MALLOC_CONF";
    let value = || format!("thp:always,narenas:{}", parallel::cores().div_ceil(2));
    (cfg!(target_os = "linux") && env::var_os(VARIABLE).is_none())
        .then(|| (VARIABLE.into(), value().into()))
}

fn caps_lints(words: &[String]) -> bool {
    value_of(words, "--cap-lints").is_some()
}

/// One lint must stay an error: it is all that ends an endless loop at compile time.
/// None if an error ended it early.
fn run_with_capped_lints(mut command: Command) -> Result<Option<ExitStatus>> {
    let started = command.stderr(Stdio::piped()).spawn();
    let mut rustc =
        started.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let messages = BufReader::new(rustc.stderr.take().context("rustc has no stderr")?);
    let wants_one_error = env::var_os(FIRST_ERROR).is_some();
    for message in messages.split(b'\n') {
        let mut message = String::from_utf8_lossy(&message?).into_owned();
        let is_endless = message.contains(r#""code":"long_running_const_eval""#);
        if is_endless {
            message = message.replacen(r#""level":"warning""#, r#""level":"error""#, 1);
        }
        let is_last = is_endless || wants_one_error && is_error_in_code(&message);
        io::stderr().write_all((message + "\n").as_bytes())?;
        if is_last {
            rustc.kill()?;
            return Ok(rustc.wait().map(|_| None)?);
        }
    }
    Ok(Some(rustc.wait()?))
}

fn is_error_in_code(message: &str) -> bool {
    serde_json::from_str::<Diagnostic>(message)
        .is_ok_and(|said| said.level == DiagnosticLevel::Error && !said.spans.is_empty())
}

/// A build script's probe of the compiler may depend on a lint, and so may a crate that a test builds.
fn is_unit_of_member(args: &[String]) -> bool {
    let folder = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let manifest = dunce::canonicalize(Path::new(&folder).join("Cargo.toml")).ok();
    let members = env::var(MEMBERS).unwrap_or_default();
    args.iter().any(|arg| arg == "--error-format=json")
        && members
            .lines()
            .any(|member| dunce::canonicalize(Path::new(member)).ok() == manifest)
}

fn runtime_flags(args: &[String]) -> Vec<OsString> {
    let Some(dir) = env::var_os(BUILD_DIR) else {
        return Vec::new();
    };
    let side = if value_of(args, "--target").is_some() {
        runtime::FOR_TARGET
    } else {
        runtime::FOR_HOST
    };
    vec!["-L".into(), Path::new(&dir).join(side).into()]
}

fn rustdoc(args: &[OsString]) -> Result<ExitCode> {
    let program = env::var_os(USER_RUSTDOC).unwrap_or("rustdoc".into());
    let words = compilation::arguments(args);
    let mut args = [args, &runtime_flags(&words)].concat();
    let runs_doctests = words.iter().any(|arg| arg == "--test");
    if runs_doctests && !caps_lints(&words) {
        // This is for the crate, which rustdoc lints as it looks for doctests. They keep their lints.
        args.push("--cap-lints=allow".into());
    }
    if runs_doctests && env::var_os(RECORDS).is_some() {
        return record(true, program, &args).map(|_| ExitCode::SUCCESS);
    }
    become_program(Command::new(program).args(args))
}

fn keep_doctest(doctest: &Path) -> Result<ExitCode> {
    let kept = program(&records()?, &unique_name()?);
    fs::copy(doctest, &kept)?;
    let mut neighbours = fs::read_dir(doctest.parent().unwrap_or(doctest))?.flatten();
    if !neighbours.any(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .starts_with("doctest_bundle")
    }) {
        return announce(kept.into());
    }
    let stand_in = program(env::var_os(BUILD_DIR).unwrap_or_default().as_ref(), DOCTEST);
    become_program(
        Command::new(&kept)
            .env(MERGED_BINARY, &kept)
            .env("RUSTDOC_DOCTEST_BIN_PATH", stand_in),
    )
}

/// Fails, because rustdoc shows only the output of a doctest that fails.
fn announce(doctest: OsString) -> Result<ExitCode> {
    println!("{TOKEN}{}", record(false, doctest, &[])?);
    Ok(ExitCode::FAILURE)
}

fn record(is_rustdoc: bool, program: OsString, args: &[OsString]) -> Result<String> {
    let (env, cwd) = (env::vars_os().collect(), env::current_dir()?);
    let record = Record {
        is_rustdoc,
        program,
        args: args.to_vec(),
        env,
        cwd,
    };
    let name = format!("{}.json", unique_name()?);
    fs::write(records()?.join(&name), serde_json::to_vec(&record)?)?;
    Ok(name)
}

fn records() -> Result<PathBuf> {
    Ok(env::var_os(RECORDS)
        .context("nothing is being recorded")?
        .into())
}

fn unique_name() -> Result<String> {
    Ok(format!(
        "{:020}-{}",
        std::time::UNIX_EPOCH.elapsed()?.as_nanos(),
        std::process::id()
    ))
}

fn print_to(file: &OsStr, program: &OsStr, args: &[OsString]) -> Result<ExitCode> {
    become_program(Command::new(program).args(args).stdout(File::create(file)?))
}

/// Runs the jobs on standard input one after the other, up to the first that fails.
fn in_turn() -> Result<ExitCode> {
    for job in serde_json::from_reader::<_, Vec<mutants_os::Job>>(io::stdin().lock())? {
        if !job.command().stdin(Stdio::null()).status()?.success() {
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn become_program(command: &mut Command) -> Result<ExitCode> {
    let error = mutants_os::exec(command);
    Err(error).with_context(|| format!("cannot run {}", command.get_program().display()))
}
