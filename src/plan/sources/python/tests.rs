use crate::plan::Choices;
use crate::plan::examples::{describe, plan, steps, steps_with};

const PYTEST: &str = "Tests python -m pytest";

#[test]
fn unittest_stands_in_for_pytest_where_it_can() {
    let fallback = |source| describe(&plan(&[("tests/test_a.py", source)]).steps[0].fallback);
    assert_eq!(
        fallback("class A(TestCase): ..."),
        ["Tests python -m unittest discover -s tests"]
    );
    assert!(fallback("def test_a(): ...").is_empty());
    assert_eq!(
        steps(&[("tests/__init__.py", ""), ("tests/testadd.py", "")]),
        ["Tests python -m unittest discover"]
    );
    assert!(steps(&[("setup.py", ""), ("shop.py", "")]).is_empty());
}

#[test]
fn a_django_site_uses_its_own_runner_unless_pytest_is_configured() {
    let site = [
        ("manage.py", "import django"),
        ("stock/tests.py", ""),
        ("pytest.ini", ""),
    ];
    assert_eq!(steps(&site[..2]), ["Tests python manage.py test"]);
    assert_eq!(steps(&site), [PYTEST]);
    assert_eq!(
        steps(&[("runtests.py", ""), ("tests/test_a.py", "")]),
        ["Tests python runtests.py"]
    );
}

#[test]
fn each_project_runs_in_its_own_folder() {
    let files = [
        ("api/pyproject.toml", ""),
        ("api/tests/test_a.py", ""),
        ("examples/setup.py", ""),
        ("examples/test_a.py", ""),
        ("jobs/requirements.txt", ""),
        ("jobs/test_a.py", ""),
        ("web/index.js", ""),
    ];
    let (api, jobs) = (
        "Tests python -m pytest (in api)",
        "Tests python -m pytest (in jobs)",
    );
    assert_eq!(steps(&files), [api, jobs]);
    assert_eq!(
        steps_with(
            &files,
            Choices {
                folder: "api/tests",
                ..Choices::default()
            }
        ),
        [api]
    );
    assert!(
        steps_with(
            &files,
            Choices {
                folder: "web",
                ..Choices::default()
            }
        )
        .is_empty()
    );
    assert_eq!(
        steps(&[&files[..], &[("pytest.ini", "")]].concat()),
        [PYTEST]
    );
}

#[test]
fn extension_modules_are_built_before_the_tests() {
    let steps = plan(&[
        ("setup.py", "setup(ext_modules=[a])"),
        ("a.c", ""),
        ("test_a.py", ""),
    ])
    .steps;
    assert!(
        steps[0]
            .command
            .ends_with("&& python setup.py build_ext --inplace --force")
    );
    assert!(steps[0].inputs.is_some() && steps[0].chain == steps[1].chain);

    let first_step = |back_end: &str| {
        let pyproject = format!("build-system.build-backend = '{back_end}'");
        plan(&[("pyproject.toml", &pyproject), ("test_a.py", "")])
            .steps
            .remove(0)
    };
    assert_eq!(first_step("maturin").command, "maturin develop --offline");
    assert_eq!(first_step("mesonpy").command, "python -m pytest");
    assert!(first_step("scikit_build_core.build").unavailable.is_some());
}

#[test]
fn an_unknown_runner_falls_back_on_the_next_place_that_names_a_known_one() {
    let files = [
        ("tox.ini", "[testenv]\ncommands = nosetests"),
        ("Makefile", "test:\n\tpytest a"),
        ("test_a.py", ""),
    ];
    let steps = plan(&files).steps;
    assert_eq!(describe(&steps), ["Tests nosetests"]);
    assert_eq!(describe(&steps[0].fallback), ["Tests pytest a"]);
    assert_eq!(describe(&steps[0].fallback[0].fallback), [PYTEST]);
}
