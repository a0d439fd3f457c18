//! What Maven, Gradle and their wrappers say of a set-up that no change to the code would mend.

use crate::error::{Error, ErrorKind};
use crate::text::clip;

pub(super) const INSTALL_A_JDK: &str = "Install a JDK (`apt install default-jdk`) and check JAVA_HOME, or name an --image that has one.";
const CHOOSE_A_JDK: &str = "Install the JDK that the build asks for, and point JAVA_HOME at it.";
const DOWNLOAD: &str =
    "Run the tests once yourself, which downloads what they need; regreen installs nothing.";
const SET_UP_WRAPPER: &str =
    "Run the wrapper once yourself, or install its tool; regreen installs nothing.";

const FAULTS: &[(&str, &str)] = &[
    ("in offline mode and the artifact", DOWNLOAD),
    ("The repository system is offline", DOWNLOAD),
    ("Could not resolve dependencies for project", DOWNLOAD),
    ("available for offline mode", DOWNLOAD),
    ("Could not resolve all ", DOWNLOAD),
    ("could not resolve plugin artifact", DOWNLOAD),
    (
        "JAVA_HOME environment variable is not defined correctly",
        INSTALL_A_JDK,
    ),
    ("JAVA_HOME is not defined correctly", INSTALL_A_JDK),
    ("JAVA_HOME is not set and no 'java' command", INSTALL_A_JDK),
    ("JAVA_HOME is set to an invalid directory", INSTALL_A_JDK),
    ("No compiler is provided in this environment", INSTALL_A_JDK),
    ("does not provide the required capabilities", INSTALL_A_JDK),
    ("Cannot find a Java installation", CHOOSE_A_JDK),
    ("No matching toolchains found", CHOOSE_A_JDK),
    ("Gradle requires JVM", CHOOSE_A_JDK),
    ("invalid target release", CHOOSE_A_JDK),
    ("invalid source release", CHOOSE_A_JDK),
    ("error: release version", CHOOSE_A_JDK),
    ("org.gradle.wrapper.Install", SET_UP_WRAPPER),
    ("org.gradle.wrapper.GradleWrapperMain", SET_UP_WRAPPER),
    ("gradle-wrapper.jar", SET_UP_WRAPPER),
    ("org.apache.maven.wrapper.", SET_UP_WRAPPER),
    ("wget: Failed to fetch", SET_UP_WRAPPER),
    ("curl: Failed to fetch", SET_UP_WRAPPER),
];

pub(super) fn environment_fault(output: &str) -> Option<Error> {
    let (at, remedy) = FAULTS
        .iter()
        .find_map(|(sign, remedy)| Some((output.find(sign)?, *remedy)))?;
    let line_start = output[..at].rfind('\n').map_or(0, |end| end + 1);
    let said: Vec<&str> = output[line_start..].lines().take(3).collect();
    let cause = format!(
        "the project cannot be built here: {}",
        clip(said.join("\n").trim(), 600)
    );
    Some(Error::new(ErrorKind::Environment, cause, remedy))
}
