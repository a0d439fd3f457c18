// Vitest's reporter. It has the last word on each test; vitest-setup.mjs speaks from inside the workers.
import { fileURLToPath } from 'node:url';
import regreen from './regreen.cjs';
import { nameTests, report } from './vitest-tasks.cjs';

const setup = fileURLToPath(new URL('vitest-setup.mjs', import.meta.url));

export default class {
  onInit(vitest) {
    this.vitest = vitest;
    for (const project of [vitest, ...(vitest.projects ?? [])]) {
      const { config } = project;
      config.bail = 0;
      if (!config.browser?.enabled && !config.setupFiles.includes(setup)) config.setupFiles = [setup, ...config.setupFiles];
      if (regreen.orders.files && project !== vitest) keepWantedFiles(project);
    }
  }

  onTestRunEnd(modules, errors, reason) {
    if (reason !== 'interrupted') this.onFinished(modules.map((module) => module.task), errors);
    this.finished = true;
  }

  /** Its name before Vitest 3. */
  onFinished(files = [], errors = []) {
    if (this.finished || regreen.orders.trials && files.every((file) => file.tasks.length > 0)) return;
    this.finished = true;
    let whole = true;
    for (const file of files) {
      const tests = [...nameTests(file)].filter(([, id]) => regreen.isWanted(id));
      const ended = tests.filter(([test, id]) => report(test, id));
      whole &&= ended.length === tests.length && file.result?.state !== 'run' && file.result?.state !== 'queued';
      const own = suitesIn(file).flatMap((suite) => suite.result?.errors ?? []);
      if (own.length > 0) regreen.broken(file.filepath, own[0]);
    }
    // A worker that died is an error too, but its tests can be resumed.
    if (!whole) return;
    if (errors.length > 0) regreen.broken(errors[0].VITEST_TEST_PATH, errors[0]);
    if (this.vitest.snapshot?.summary.added > 0) regreen.broken(null, 'A test has no stored snapshot to compare with. Run the tests, and add what they write.');
    regreen.emit('finished');
  }
}

const suitesIn = (suite) => [suite, ...suite.tasks.filter((task) => task.tasks).flatMap(suitesIn)];

/** Paths on the command line could only add to the project's own. */
function keepWantedFiles(project) {
  const glob = project.globTestFiles;
  const wanted = (files) => files.filter((file) => regreen.orders.files.includes(file));
  project.globTestFiles = async (...args) => {
    const found = await glob.apply(project, args);
    return Array.isArray(found) ? wanted(found) : { ...found, testFiles: wanted(found.testFiles) };
  };
}
