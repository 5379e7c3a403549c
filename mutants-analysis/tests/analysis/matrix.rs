use mutants_analysis::matrix::{analyse, write_csv};
use mutants_report::Verdict::{self, Caught, Flaky, Missed, Timeout, Unviable};
use mutants_report::{Mutant, MutantId, Report, Test, TestName};

fn names(tests: &str) -> Vec<TestName> {
    tests.split_terminator(' ').map(TestName::from).collect()
}

/// Each mutant is its name, its verdict, the tests that reach it and those that kill it.
fn report(tests: &str, mutants: &[(&str, Verdict, &str, &str)]) -> Report {
    let test = |name: TestName| Test {
        flaky: &*name.0 == "flaky",
        name,
        ..Test::default()
    };
    let mutants = mutants.iter().map(|&(name, verdict, reach, kill)| Mutant {
        id: MutantId(name.into()),
        name: name.into(),
        verdict,
        reached_by: names(reach),
        killed_by: names(kill),
        ..Mutant::default()
    });
    Report {
        tests: names(tests).into_iter().map(test).collect(),
        mutants: mutants.collect(),
        ..Report::default()
    }
}

#[test]
fn duplicate_and_subsumed_mutants_leave_the_score() {
    let report = report(
        "a b c idle",
        &[
            ("easy", Caught, "a b c", "a b c"),
            ("hard", Caught, "a b c idle", "a"),
            ("twin", Timeout, "a b", "a"),
            ("other", Caught, "a b c", "c b"),
            ("alive", Missed, "idle", ""),
            ("broken", Unviable, "idle", ""),
        ],
    );
    let found = analyse(&report);
    let id = |id: Option<&MutantId>| id.map_or(String::new(), |id| id.0.clone());
    let mutants = found.mutants.iter();
    let mutants: Vec<_> = mutants
        .map(|m| (m.trivial, id(m.duplicate_of), id(m.subsumed_by)))
        .collect();
    let expected = [
        (true, "", "hard"),
        (false, "", ""),
        (false, "hard", ""),
        (false, "", ""),
    ];
    assert_eq!(
        mutants,
        expected.map(|(trivial, twin, harder)| (trivial, twin.into(), harder.into()))
    );
    assert_eq!(
        (found.score, found.distinct_score),
        (Some(80.0), Some(200.0 / 3.0))
    );
    let tests = found
        .tests
        .iter()
        .map(|t| (t.reaches, t.kills, t.alone_kills.len()));
    assert_eq!(
        Vec::from_iter(tests),
        [(4, 3, 2), (4, 2, 0), (3, 2, 0), (2, 0, 0)]
    );
}

#[test]
fn trivial_means_nine_reaching_tests_in_ten() {
    let all = "0 1 2 3 4 5 6 7 8 9";
    let report = report(
        all,
        &[
            ("nine", Caught, all, &all[2..]),
            ("eight", Caught, all, &all[4..]),
        ],
    );
    let trivial = analyse(&report).mutants.into_iter().map(|m| m.trivial);
    assert_eq!(Vec::from_iter(trivial), [true, false]);
}

#[test]
fn a_flaky_test_is_credited_with_no_kill() {
    let report = report(
        "a flaky",
        &[
            ("sure", Caught, "a flaky", "a flaky"),
            ("unsure", Flaky, "flaky", "flaky"),
        ],
    );
    let found = analyse(&report);
    assert_eq!(
        (found.tests[0].alone_kills.len(), found.tests[1].kills),
        (1, 0)
    );
}

#[test]
fn a_mutant_detected_by_no_test_subsumes_nothing() {
    let report = report(
        "a",
        &[
            ("hangs the build", Timeout, "", ""),
            ("plain", Caught, "a", "a"),
        ],
    );
    let found = analyse(&report);
    assert!(!found.mutants[0].trivial);
    assert_eq!(found.mutants[1].subsumed_by, None);
}

#[test]
fn csv_holds_no_formula() {
    let report = report(
        "=1+1 @b \t-c plain",
        &[
            ("+x.rs: replace \"a,b\"", Caught, "=1+1 @b", "@b"),
            ("src/y.rs", Missed, "plain", ""),
            ("src/z.rs", Unviable, "", ""),
        ],
    );
    let mut csv = Vec::new();
    write_csv(&report, &mut csv).unwrap();
    let expected = [
        "mutant,verdict,'=1+1,'@b,'\t-c,plain",
        r#""'+x.rs: replace ""a,b""",caught,0,1,,"#,
        "src/y.rs,missed,,,,0",
    ];
    assert_eq!(
        Vec::from_iter(str::from_utf8(&csv).unwrap().lines()),
        expected
    );
}
