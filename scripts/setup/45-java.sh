# Maven with Debian's offline repository, and a current Gradle. Slow checks only.
install_gradle() {
  conda_forge "$1/env" gradle=9 openjdk=17
  # Without the environment's other programs, which the tests would find first.
  mkdir "$1/bin"
  ln -s ../env/bin/gradle "$1/bin"
}
if [[ -n $slow ]]; then
  need javac default-jdk-headless
  need mvn maven
  need /usr/share/java/junit-jupiter-api.jar junit5
  for plugin in surefire:libsurefire-java compiler:libmaven-compiler-plugin-java resources:libmaven-resources-plugin-java; do
    need "/usr/share/maven-repo/org/apache/maven/plugins/maven-${plugin%:*}-plugin" "${plugin#*:}"
  done
  once gradle install_gradle
  export REGREEN_TEST_GRADLE=$tools/gradle/bin
fi
