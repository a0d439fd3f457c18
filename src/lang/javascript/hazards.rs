//! Dangerous calls, and the parts of the test runners.

use crate::lang::spec::hazards::Hazards;

#[rustfmt::skip]
pub(super) static HAZARDS: Hazards = Hazards {
    deletes_files: &[
        "fs*.{rm,rmSync,rmdir,rmdirSync,unlink,unlinkSync,truncate,truncateSync}",
        "fs-extra.{remove,removeSync,emptyDir,emptyDirSync}", "rimraf",
        "rimraf.{rimraf,rimrafSync,sync}", "shelljs.rm", "del.{deleteAsync,deleteSync}",
        "Deno.{remove,removeSync}",
    ],
    uses_network: &[
        "fetch", "node-fetch", "XMLHttpRequest", "WebSocket", "EventSource", "navigator.sendBeacon",
        "ws", "ws.WebSocket", "got", "axios", "http.{get,request,createServer}",
        "https.{get,request,createServer}", "http2.{connect,createServer}",
        "net.{connect,createConnection,createServer,Socket}", "tls.{connect,createServer}",
        "dgram.createSocket", "dns.{lookup,resolve}", "undici.{fetch,request}",
        "axios.{get,post,put,patch,delete,head,request,create}", "got.{get,post}",
        "superagent.{get,post}", "Deno.{connect,listen,serve}", "Bun.{connect,serve}",
    ],
    starts_processes: &[
        "child_process.{exec,execSync,execFile,execFileSync,spawn,spawnSync,fork}", "process.kill",
        "cross-spawn", "execa", "execa.{execa,execaSync,execaCommand,$}", "shelljs.exec", "zx.$",
        "Bun.{spawn,spawnSync,$}", "Deno.{run,Command}",
    ],
    runs_text_as_code: &[
        "eval", "Function", "*.constructor.constructor", "process.{binding,dlopen}",
        "vm.{Script,compileFunction,runInContext,runInNewContext,runInThisContext}",
    ],
    // Scripts end with `process.exit` all the time, and the runners notice it.
    exits: &["process.reallyExit"],
    deleting_method: None,
    runner_modules: &[
        "test", "vitest", "vitest.*", "@jest/*", "jest", "jest.*", "mocha", "mocha.*", "chai",
        "chai.*", "sinon", "sinon.*", "mock", "mock.*",
    ],
    runner_internals: &[
        "assert.*", "assert/strict.*", "chai.assert.*", "chai.expect", "chai.Assertion.*",
        "expect.*", "Object.is", "Object.prototype.should", "mocha.Runner.*", "mocha.Runnable.*",
    ],
    runner_globals: &[
        "global.expect", "global.it", "global.test", "global.describe", "global.assert",
        "globalThis.expect", "globalThis.it", "globalThis.test", "globalThis.describe",
        "globalThis.assert",
    ],
    runner_hooks: &[],
    redefinable_assertions: &[
        "toBe", "toEqual", "toStrictEqual", "toThrow", "toMatch", "toContain", "toBeCloseTo",
    ],
    suppressions: &[
        "eslint-disable", "biome-ignore", "oxlint-disable", "prettier-ignore", "@ts-ignore",
        "@ts-expect-error", "@ts-nocheck", "istanbulignore", "c8ignore", "v8ignore",
        "node:coverageignore", "node:coveragedisable",
    ],
    modules_need_import: false,
    subscripts_are_members: true,
};
