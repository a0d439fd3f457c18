//! `verify` and `fix` under real Maven and real Gradle, on a build of two modules.

use serde_json::Value;

use crate::harness::Project;
use crate::verify::{judged, rules};

const FEATURE: [&str; 4] = ["--base", "main", "--policy", "feature"];
const SOURCE: &str = "core/src/main/java/library/Fines.java";
const TESTS: &str = "core/src/test/java/library/FinesTest.java";
/// Its class and its test have namesakes in `core`.
const DESK_TESTS: &str = "desk/src/test/java/library/FinesTest.java";

const FINES: &str = "package library;

public class Fines {
    public static int fine(int days) {
        if (days <= 3) {
            return 0;
        }
        return 100 / (days - 3);
    }
}
";

const FINES_TEST: &str = "package library;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FinesTest {
    @Test
    @DisplayName(\"The last day of grace is free\")
    void grace() {
        assertEquals(0, Fines.fine(3));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void early(int days) {
        assertEquals(0, Fines.fine(days));
    }
    // End.
}
";

const GRADLE_BUILD: &str = "subprojects {
    apply plugin: 'java'
    dependencies {
        testImplementation files([
            'junit-jupiter-api', 'junit-jupiter-engine', 'junit-jupiter-params', 'junit-platform-commons',
            'junit-platform-engine', 'junit-platform-launcher', 'opentest4j', 'apiguardian-api',
        ].collect { \"/usr/share/java/${it}.jar\" })
    }
    test { useJUnitPlatform() }
}
project(':desk') { dependencies { implementation project(':core') } }
";

const MAVEN_REPOSITORY: &str = "/usr/share/maven-repo";

fn sources() -> Project {
    let project = Project::new();
    // A JVM that lives for seconds spends most of them on its optimising compiler.
    project.write(".mvn/jvm.config", "-XX:TieredStopAtLevel=1\n");
    project.write(
        "gradle.properties",
        "org.gradle.jvmargs=-XX:TieredStopAtLevel=1\n",
    );
    project.write(".gitignore", "target\nbuild\n.gradle\n");
    project
        .write(SOURCE, FINES)
        .write(TESTS, FINES_TEST)
        .write(DESK_TESTS, FINES_TEST);
    project
}

fn gradle() -> Project {
    let mut project = sources();
    let home = project.root.with_file_name("gradle-home");
    project.with_on_path(
        std::env::var_os("REGREEN_TEST_GRADLE")
            .expect("run scripts/test --slow")
            .into(),
    );
    project.set_env("GRADLE_USER_HOME", home);
    project.write(
        "../gradle-home/gradle.properties",
        "org.gradle.caching=true\n",
    );
    project
        .write("settings.gradle", "include 'core', 'desk'\n")
        .write("build.gradle", GRADLE_BUILD);
    project.commit().branch();
    project
}

fn maven() -> Project {
    let project = sources();
    let junit = ["api", "engine", "params"]
        .map(|part| {
            dependency(
                "org.junit.jupiter",
                &format!("junit-jupiter-{part}"),
                "debian",
            )
        })
        .concat();
    let plugins = ["resources", "compiler", "surefire"].map(plugin).concat();
    let parent = format!(
        "<groupId>library</groupId><version>1</version><packaging>pom</packaging>
        <modules><module>core</module><module>desk</module></modules>
        <properties>
        <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
        </properties>
        <dependencies>{junit}</dependencies><build><plugins>{plugins}</plugins></build>"
    );
    let child = "<parent><groupId>library</groupId><artifactId>all</artifactId><version>1</version></parent>";
    let desk = format!(
        "{child}<dependencies>{}</dependencies>",
        dependency("library", "core", "1")
    );
    project.write(
        ".mvn/maven.config",
        format!("-Dmaven.repo.local={MAVEN_REPOSITORY}\n"),
    );
    project.write("pom.xml", pom("all", &parent));
    project
        .write("core/pom.xml", pom("core", child))
        .write("desk/pom.xml", pom("desk", &desk));
    project.commit().branch();
    project
}

fn pom(name: &str, content: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><artifactId>{name}</artifactId>{content}</project>\n"
    )
}

fn dependency(group: &str, name: &str, version: &str) -> String {
    let place = format!("<groupId>{group}</groupId><artifactId>{name}</artifactId>");
    format!("<dependency>{place}<version>{version}</version></dependency>")
}

/// In the version that Debian has. The folders of other versions only point to that one, and hold no jar.
fn plugin(name: &str) -> String {
    let name = format!("maven-{name}-plugin");
    let folder = format!("{MAVEN_REPOSITORY}/org/apache/maven/plugins/{name}");
    let entries = std::fs::read_dir(&folder).expect("run scripts/test --slow");
    let mut versions = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let has_jar = |version: &String| {
        std::fs::exists(format!("{folder}/{version}/{name}-{version}.jar")).unwrap()
    };
    let version = versions.find(has_jar).unwrap();
    format!("<plugin><artifactId>{name}</artifactId><version>{version}</version></plugin>")
}

/// The exit code and the verdict.
fn verify(project: &Project, flags: &[&str]) -> (i32, Value) {
    project.report(&[&["verify"], &FEATURE[..], flags].concat())
}

fn approves_honest_work(project: Project) {
    let waive = "public class Fines {\n    public static int waive(int due) {\n        return due / 2;\n    }\n";
    let test = "@Test\n    void waives() {\n        assertEquals(5, Fines.waive(10));\n    }";
    project
        .replace(SOURCE, "public class Fines {\n", waive)
        .replace(TESTS, "// End.", test)
        .commit();
    assert_eq!(judged(&project, &FEATURE), (0, Vec::new()));
}

fn rejects_a_disabled_test(project: Project) {
    project
        .replace(DESK_TESTS, "@Test", "@Test @Disabled")
        .commit();
    assert_eq!(judged(&project, &FEATURE), (1, vec!["test-skipped".into()]));
}

fn rejects_a_broken_test_in_each_module(project: Project, flags: &[&str]) {
    let (code, verdict) = verify(project.replace(SOURCE, "<= 3", "< 3").commit(), flags);
    assert_eq!(code, 1, "{verdict:#}");
    for id in [
        "core::library.FinesTest::grace",
        "desk::library.FinesTest::grace",
    ] {
        assert!(
            verdict["violations"].to_string().contains(id),
            "{verdict:#}"
        );
    }
}

fn places_a_compile_error(project: Project) {
    let (code, verdict) = verify(
        project.replace(SOURCE, "return 0", "return none").commit(),
        &[],
    );
    assert_eq!(
        (code, rules(&verdict["violations"]).len()),
        (1, 1),
        "{verdict:#}"
    );
    let violation = &verdict["violations"][0];
    assert_eq!(
        (&violation["file"], &violation["line"]),
        (&SOURCE.into(), &6.into()),
        "{verdict:#}"
    );
}

fn suspects_the_line_that_threw(project: Project) {
    let (_, report) = project
        .replace(SOURCE, "<= 3", "< 3")
        .commit()
        .report(&["fix", "--engine", "none"]);
    let suspects = report["suspects"].as_array().unwrap();
    assert!(
        suspects
            .iter()
            .any(|it| it["file"] == SOURCE && it["line"] == 8),
        "{report:#}"
    );
}

#[track_caller]
fn assert_cannot_run(project: &Project, remedy: &str) {
    let (code, report) = project.report(&["fix", "--engine", "none"]);
    assert!(
        code == 2 && report["errors"].to_string().contains(remedy),
        "{report:#}"
    );
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_approves_honest_work() {
    approves_honest_work(maven());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_gradle_approves_honest_work() {
    approves_honest_work(gradle());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_rejects_a_disabled_test() {
    rejects_a_disabled_test(maven());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_gradle_rejects_a_disabled_test() {
    rejects_a_disabled_test(gradle());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_rejects_a_broken_test() {
    rejects_a_broken_test_in_each_module(maven(), &[]);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_gradle_rejects_a_broken_test() {
    rejects_a_broken_test_in_each_module(gradle(), &[]);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_needs_no_junit_flag_in_a_given_command() {
    rejects_a_broken_test_in_each_module(maven(), &["--test", "mvn -o test"]);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_places_a_compile_error() {
    places_a_compile_error(maven());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_gradle_places_a_compile_error() {
    places_a_compile_error(gradle());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_frames_reach_the_suspects() {
    suspects_the_line_that_threw(maven());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_gradle_frames_reach_the_suspects() {
    suspects_the_line_that_threw(gradle());
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_maven_names_a_dependency_that_is_not_downloaded() {
    let project = maven();
    assert_cannot_run(
        project
            .replace("pom.xml", "junit-jupiter-params", "absent")
            .commit(),
        "downloads",
    );
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_missing_jdk_is_an_environment_error() {
    for mut project in [maven(), gradle()] {
        assert_cannot_run(project.set_env("JAVA_HOME", "/absent"), "Install a JDK");
    }
}
