//! One suite that every runner must pass, against the real tool. A missing tool fails it.

mod agreement;
mod particular;
mod sample;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::sample::Body::{Exit, Fee, Hang, Skip};
use self::sample::{Framework, patch};
use super::{DecidingTests, Group, Outcome, Request, Splice, Subject, Suite, Survivor};
use crate::git::{Blob, Overlay};

macro_rules! for_every_framework {
    ($($case:ident),* $(,)?) => {
        for_every_framework!(@each [$($case)*] jest Jest vitest Vitest mocha Mocha node Node cargo Cargo nextest Nextest go Go);
    };
    (@each $cases:tt $($module:ident $framework:ident)*) => { $(for_every_framework!(@one $cases $module $framework);)* };
    (@one [$($case:ident)*] $module:ident $framework:ident) => {
        mod $module {
            $(#[test]
            #[ignore = "needs tools: scripts/test"]
            fn $case() {
                super::$case(super::Framework::$framework);
            })*
        }
    };
}

for_every_framework! {
    each_test_has_its_own_result_and_can_run_alone,
    a_hang_and_an_early_exit_fail_their_own_test_only,
    a_build_error_is_a_failure_and_an_empty_suite_is_not_a_pass,
    coverage_tells_the_tests_apart,
    a_worker_sorts_a_batch_of_candidates,
}

fn outcome(suite: &Suite, id: &str) -> Option<Outcome> {
    suite.by_id().get(id).map(|test| test.outcome)
}

fn each_test_has_its_own_result_and_can_run_alone(framework: Framework) {
    let repository = framework.repository(&[
        ("low", Fee(10, 5)),
        ("edge", Fee(50, 0)),
        ("edge_too", Fee(60, 0)),
        ("later", Skip),
    ]);
    let (bed, id) = (repository.bed(), |name| framework.id(name));
    let suite = bed.run(&Overlay::new(), &Request::default()).unwrap();
    let found = ["low", "edge", "later"].map(|name| outcome(&suite, &id(name)));
    // nextest leaves an ignored test out of its report.
    let skipped = (framework != Framework::Nextest).then_some(Outcome::Skipped);
    assert_eq!(
        (suite.complete, found),
        (
            true,
            [Some(Outcome::Passed), Some(Outcome::Failed), skipped]
        ),
        "{suite:#?}"
    );
    let failure = suite.by_id()[&*id("edge")];
    assert_eq!(
        (failure.file.as_deref(), failure.line),
        (Some(framework.test_file()), Some(3)),
        "{failure:#?}"
    );
    assert!(
        failure.message.contains('5') && failure.is_test() && !failure.cut_short,
        "{failure:#?}"
    );

    let (file, text) = framework.source();
    let alone = bed
        .run(
            &patch(file, &text.replace("> 50", ">= 50")),
            &Request::only([id("edge"), id("gone")]),
        )
        .unwrap();
    let ids: Vec<_> = alone
        .with_outcome(Outcome::Passed)
        .map(|test| test.id.clone())
        .collect();
    assert_eq!(
        (alone.complete, alone.tests.len(), ids),
        (true, 1, vec![id("edge")]),
        "{alone:#?}"
    );
}

fn a_hang_and_an_early_exit_fail_their_own_test_only(framework: Framework) {
    let repository = framework.repository(&[
        ("a", Fee(10, 5)),
        ("b", Hang),
        ("c", Exit),
        ("d", Fee(10, 5)),
    ]);
    let request = Request {
        patience: Some(Duration::from_secs(3)),
        ..Request::default()
    };
    let suite = repository.bed().run(&Overlay::new(), &request).unwrap();
    let found = ["a", "b", "c", "d"]
        .map(|name| outcome(&suite, &framework.id(name)).map(|found| found == Outcome::Passed));
    assert_eq!(
        (suite.complete, found),
        (true, [true, false, false, true].map(Some)),
        "{suite:#?}"
    );
    let hung = suite.by_id()[&*framework.id("b")];
    assert!(
        hung.cut_short && hung.message.contains("time limit"),
        "{hung:#?}"
    );
    assert!(
        !suite.tests.iter().any(|test| !test.is_test()),
        "{suite:#?}"
    );
}

fn a_build_error_is_a_failure_and_an_empty_suite_is_not_a_pass(framework: Framework) {
    let repository = framework.repository(&[("low", Fee(10, 5))]);
    let (bed, (file, text)) = (repository.bed(), framework.source());
    let broken = bed
        .run(
            &patch(file, &text.replace("> 50", "> > 50")),
            &Request::default(),
        )
        .unwrap();
    let failures: Vec<_> = broken.failing().collect();
    assert!(
        broken.complete && broken.environment_fault.is_none(),
        "{broken:#?}"
    );
    assert!(
        failures.len() == 1 && failures[0].may_hide_tests() && failures[0].message.contains(file),
        "{broken:#?}"
    );
    let mended = bed
        .run(&Overlay::new(), &Request::only([&failures[0].id]))
        .unwrap();
    assert_eq!(mended.mended(failures).len(), 1, "{mended:#?}");

    let empty = bed
        .run(
            &Overlay::from([(framework.test_file().into(), None)]),
            &Request::default(),
        )
        .unwrap();
    assert!(!empty.has_a_pass() && empty.complete, "{empty:#?}");
}

fn coverage_tells_the_tests_apart(framework: Framework) {
    let repository = framework.repository(&[("edge", Fee(50, 0)), ("high", Fee(60, 0))]);
    let suite = repository
        .bed()
        .run(
            &Overlay::new(),
            &Request {
                coverage: true,
                ..Request::default()
            },
        )
        .unwrap();
    let coverage = suite
        .coverage
        .as_ref()
        .unwrap_or_else(|| panic!("{suite:#?}"));
    let lines = |name| {
        let places = coverage.places(&coverage.tests[&framework.id(name)]);
        assert!(
            places
                .iter()
                .all(|place| place.file == framework.source().0)
        );
        places.iter().map(|place| place.line).collect::<Vec<_>>()
    };
    assert_eq!((lines("edge"), lines("high")), (vec![2, 5, 6], vec![2, 3]));
}

fn a_worker_sorts_a_batch_of_candidates(framework: Framework) {
    let repository = framework.repository(&[("edge", Fee(50, 0)), ("low", Fee(10, 5))]);
    let (bed, (file, text)) = (repository.bed(), framework.source());
    let suite = bed.run(&Overlay::new(), &Request::default()).unwrap();
    let test = |name| vec![Arc::new(suite.by_id()[&*framework.id(name)].clone())];
    let deciding = Arc::new(DecidingTests {
        id: 1,
        failing: test("edge"),
        first_tried: 1,
        passing: test("low"),
    });
    let (endless, exit) = match framework {
        Framework::Go => ("for {}; flat", "panic(1); flat"),
        _ if framework.is_rust() => ("loop {}; let flat", "std::process::exit(0); let flat"),
        _ => ("for (;;); const flat", "process.exit(0); const flat"),
    };
    let declaration = exit.split("; ").last().unwrap();
    let edits = [
        ("> 50", "< 5"),
        (declaration, endless),
        (declaration, exit),
        ("> 50", "> nowhere"),
        ("> 50", ">= 50"),
        ("= 5", "= 0"),
        ("fee(total", "fee(other"),
    ];
    let splice = |(old, new): (&str, &str)| {
        let start = text.find(old).unwrap();
        Splice {
            range: start..start + old.len(),
            text: new.into(),
        }
    };
    let blob = Blob::file(text.as_bytes());
    let subject = Arc::new(Subject {
        path: file.into(),
        text: blob.text().unwrap(),
        blob,
    });
    let batch = [Group {
        subject,
        deciding,
        splices: edits.map(splice).into(),
    }];

    let mut worker = bed.worker(&Overlay::new()).unwrap();
    let screening = worker
        .screen(&batch, Instant::now() + Duration::from_secs(300))
        .unwrap();
    let splices = |found: &[Survivor]| {
        found
            .iter()
            .map(|survivor| survivor.splice)
            .collect::<Vec<_>>()
    };
    let sorted = (
        splices(&screening.survivors),
        splices(&screening.near_misses),
        &screening.declined,
    );
    assert_eq!(sorted, (vec![4], vec![5], &vec![(0, 6)]), "{screening:#?}");
    // Only a compiler knows beforehand that a name is undefined.
    assert_eq!(
        screening.tried,
        if framework.is_rust() || framework == Framework::Go {
            5
        } else {
            6
        }
    );
    let afterwards = worker.run(&Request::only([framework.id("edge")])).unwrap();
    assert_eq!(
        outcome(&afterwards, &framework.id("edge")),
        Some(Outcome::Failed)
    );
}
