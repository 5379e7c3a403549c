//! `--test-tool nextest`.

use super::{COMPAT, DOUBLE, PLUS, verdict};
use crate::support::{Project, Ran};

const FLAGS: &[&str] = &[COMPAT, "--test-tool=nextest", "-F", r"with \+", "-j4"];
const TWO_TESTS: &str = "#[test] fn quick() { assert_eq!(double(2), 4); }
    #[test] fn thorough() { assert_eq!(double(3), 6); }";

fn project(tests: &str, settings: &str) -> Project {
    let project = Project::library(&format!("{DOUBLE}{tests}"));
    project.write(".config/nextest.toml", settings);
    project
}

/// The verdict of `x + 2`.
#[track_caller]
fn plus(project: &Project, more: &[&str]) -> String {
    let mut command = project.command(&[FLAGS, more].concat());
    // These tests may themselves be run by nextest.
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("NEXTEST")) {
        command.env_remove(name);
    }
    Ran::of(&mut command).says("Score");
    let is_rebuilt = more.contains(&"--strategy=rebuild");
    assert_eq!(
        project.report()["mutants"][0]["via"] == "switch",
        !is_rebuilt
    );
    verdict(project, PLUS)
}

#[test]
#[ignore = "needs cargo-nextest"]
fn profiles_and_filters_choose_the_tests() {
    let project = project(
        TWO_TESTS,
        "[profile.fast]\ndefault-filter = 'not test(thorough)'",
    );
    assert_eq!(plus(&project, &[]), "caught");
    assert_eq!(plus(&project, &["--", "-E", "test(quick)"]), "missed");
    assert_eq!(plus(&project, &["-C--profile=fast"]), "missed");
    assert_eq!(
        plus(&project, &["-C--profile=fast", "--strategy=rebuild"]),
        "missed"
    );
    project.mutate(&["verify"]).exits(0);
    assert_eq!(
        plus(&project, &["--", "-P", "fast", "--ignore-default-filter"]),
        "caught"
    );
    assert_eq!(plus(&project, &["--", "--skip", "thorough"]), "missed");
    project
        .mutate(&[FLAGS, &["--", "-P", "none"]].concat())
        .exits(1)
        .says("nextest failed");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn tests_get_its_variables_in_whichever_build_they_run() {
    let project = Project::library("");
    project.write(
        "src/main.rs",
        format!("{DOUBLE}fn main() {{ print!(\"{{}}\", double(3)) }}"),
    );
    let test = "#[test] fn prints() {
        let var = |name| std::env::var(name).unwrap();
        assert_eq!([var(\"NEXTEST_PROFILE\"), var(\"NEXTEST_TEST_GROUP\")], [\"default\", \"@global\"]);
        assert_eq!(std::process::Command::new(var(\"NEXTEST_BIN_EXE_sample\")).output().unwrap().stdout, b\"6\");
    }";
    project.write("tests/cli.rs", test);
    assert_eq!(plus(&project, &[]), "caught");
    assert_eq!(plus(&project, &["--strategy=rebuild", "--fresh"]), "caught");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_pass_on_a_retry_counts_as_nextest_counts_it() {
    let test = "#[test] fn doubles() {
        let x = if std::env::var(\"NEXTEST_ATTEMPT\").unwrap() == \"2\" { 2 } else { 3 };
        assert_eq!(double(x), x + x);
    }";
    let project = project(test, "[profile.default]\nretries = 1");
    assert_eq!(plus(&project, &[]), "missed");
    assert_eq!(plus(&project, &["--strategy=rebuild", "--fresh"]), "missed");
    assert_eq!(plus(&project, &["--", "--flaky-result=fail"]), "caught");
    project.write(".config/nextest.toml", "");
    assert_eq!(plus(&project, &[]), "caught");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_slow_timeout_ends_a_test_that_would_pass() {
    let test = "#[test] fn waits() { std::thread::sleep(std::time::Duration::from_secs(double(0).into()) * 4) }";
    let settings = "[profile.default]\nslow-timeout = { period = '1s', terminate-after = 2 }";
    assert_eq!(plus(&project(test, settings), &[]), "caught");
}

#[test]
#[cfg(unix)]
#[ignore = "needs cargo-nextest"]
fn a_setup_script_runs_for_the_tests_that_have_it() {
    let tests = "#[test] fn seeded() { assert_eq!(double(std::env::var(\"SEED\").unwrap().parse().unwrap()), 6); }
        #[test] fn plain() { assert!(std::env::var(\"SEED\").is_err()); }";
    let settings = "experimental = ['setup-scripts']\n[scripts.setup.seed]\ncommand = 'sh seed.sh'
        [[profile.default.scripts]]\nfilter = 'test(seeded)'\nsetup = 'seed'";
    let project = project(tests, settings);
    project.write("seed.sh", "echo SEED=3 >> \"$NEXTEST_ENV\"");
    assert_eq!(plus(&project, &[]), "caught");
    assert_eq!(plus(&project, &["--strategy=rebuild", "--fresh"]), "caught");
}

#[test]
#[cfg(unix)]
#[ignore = "needs cargo-nextest"]
fn the_tests_of_a_group_never_overlap() {
    use std::io::Write;
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static IS_BUSY: AtomicBool = AtomicBool::new(false);
    static HAS_CLASHED: AtomicBool = AtomicBool::new(false);

    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("server");
    let server = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            HAS_CLASHED.fetch_or(IS_BUSY.swap(true, SeqCst), SeqCst);
            std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(200));
                IS_BUSY.store(false, SeqCst);
                client.write_all(b"done")
            });
        }
    });
    let body = format!(
        "{{ std::io::read_to_string(std::os::unix::net::UnixStream::connect({socket:?}).unwrap()).unwrap(); double(2); }}"
    );
    let tests = ["a", "b", "c"].map(|name| format!("#[test] fn {name}() {body}\n"));
    let settings = "[test-groups]\nserver = { max-threads = 1 }
        [[profile.default.overrides]]\nfilter = 'all()'\ntest-group = 'server'";
    assert_eq!(plus(&project(&tests.concat(), settings), &[]), "missed");
    assert!(!HAS_CLASHED.load(SeqCst));
}

#[test]
fn with_no_nextest_the_run_says_what_it_could_not_obey() {
    let project = project(TWO_TESTS, "[profile.default]\nretries = 1");
    // An alias hides any nextest that is installed.
    project.write(".cargo/config.toml", "[alias]\nnextest = 'no-such-command'");
    let ran = project
        .mutate(&[FLAGS, &["--", "-E", "test(quick)"]].concat())
        .exits(0);
    ran.says("nextest is not installed")
        .says("not obeyed: .config/nextest.toml, --filterset=test(quick)");
}
