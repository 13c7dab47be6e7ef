// qpolicy's plugin for OpenCode.
// `qpolicy init --client opencode` writes this file anew, so keep no changes of your own in it.
//
// OpenCode has no command hooks. This hands each prompt and tool call to `qpolicy hook`, and does as it says.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";

/**
 * @typedef {{ program: string, args: string[] }} Launch
 * @typedef {{ refusal: string, context: string }} Answer Each text may be empty.
 * @typedef {{ tool: string, sessionID: string, callID: string }} Call
 * @typedef {{ output?: string, content?: object[], metadata?: { exit?: number | null } }} Result
 * @typedef {{ message: { id: string }, parts: Record<string, unknown>[] }} Prompt
 * @typedef {object} Client
 * @property {{ get(request: object): Promise<{ data?: { parentID?: string } }> }} session
 * @property {{ showToast(request: object): Promise<unknown> }} tui
 */

/** @type {Launch} */
// prettier-ignore
const LAUNCH = { program: "qpolicy", args: ["hook"] };

const TIMEOUT_MS = 600_000;
const REFUSING_STATUS = 2;
const IS_WINDOWS = process.platform === "win32";
const EXECUTABLE = IS_WINDOWS ? "qpolicy.exe" : "qpolicy";
const IS_USER_WIDE = LAUNCH.args.includes("--scope");
const NOT_FOUND = IS_USER_WIDE
  ? "qpolicy is no longer where it was registered, so tool calls are refused. " +
    "The user can install it again and run: qpolicy init --user --client opencode"
  : "qpolicy is not installed, so tool calls are refused. The user can install it with the dev dependencies " +
    "of this project (npm install, or pip install into .venv), or put it on PATH.";

/** The folders that a project's own plugin guards. The user's plugin runs in the same process, and leaves those to it. */
const shared = /** @type {{ qpolicyGuards?: Set<string> }} */ (globalThis);
shared.qpolicyGuards ??= new Set();
const guarded = shared.qpolicyGuards;

/**
 * Where npm, Yarn and pip put the binary in a project's `folder`.
 * @param {string} folder
 */
function placesIn(folder) {
  const system = process.platform === "darwin" ? "macos" : process.platform;
  const native = IS_WINDOWS ? EXECUTABLE : `qpolicy-${system}-${process.arch === "arm64" ? "aarch64" : "x86_64"}`;
  const yarn = path.join(folder, ".yarn/unplugged");
  const unplugged = isFolder(yarn) ? readdirSync(yarn).filter((name) => name.startsWith("qpolicy-")) : [];
  const holders = [folder, ...unplugged.map((name) => path.join(yarn, name))];
  return [
    ...holders.map((holder) => path.join(holder, "node_modules/qpolicy/bin", native)),
    ...[".venv", "venv"].map((name) => path.join(folder, name, IS_WINDOWS ? "Scripts" : "bin", EXECUTABLE)),
  ];
}

/**
 * The binary in `folder` or above it, as far as the main checkout, whose `.git` is a folder.
 * @param {string} folder
 * @returns {string | undefined}
 */
function findPinned(folder) {
  const found = placesIn(folder).find((file) => existsSync(file));
  if (found) {
    return found;
  }
  const above = path.dirname(folder);
  const isTop = above === folder || isFolder(path.join(folder, ".git"));
  return isTop ? undefined : findPinned(above);
}

/** @param {string} file */
function isFolder(file) {
  return existsSync(file) && statSync(file).isDirectory();
}

/**
 * It is looked for on each call, so an install needs no restart. The user's plugin never runs what a project brought.
 * @param {string} start
 */
function findProgram(start) {
  const registered = path.isAbsolute(LAUNCH.program) ? [LAUNCH.program] : [];
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const onPath = IS_USER_WIDE && registered.length ? [] : folders.map((folder) => path.join(folder, EXECUTABLE));
  const pinned = IS_USER_WIDE ? undefined : findPinned(start);
  return pinned ?? [...registered, ...onPath].find((file) => existsSync(file));
}

/**
 * The hook's output. Whatever keeps it from answering is an error, with a text for the model.
 * @param {object} payload
 * @param {string} cwd
 * @returns {Promise<string>}
 */
function runHook(payload, cwd) {
  return new Promise((resolve, reject) => {
    const program = findProgram(cwd);
    if (!program) {
      throw new Error(NOT_FOUND);
    }
    const options = { cwd, timeout: TIMEOUT_MS, killSignal: /** @type {const} */ ("SIGKILL"), windowsHide: true };
    const child = execFile(program, LAUNCH.args, options, (error, stdout, stderr) => {
      if (!error) {
        resolve(stdout);
      } else if (error.code === REFUSING_STATUS && stderr.trim()) {
        reject(new Error(stderr.trim()));
      } else {
        reject(unchecked(error.killed ? "it timed out" : `it ended with ${error.signal ?? error.code}`));
      }
    });
    // A hook that stops reading is judged by how it ends.
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(payload));
  });
}

/** @param {string} cause */
function unchecked(cause) {
  return new Error(`qpolicy could not check this call, as ${cause}. Ask the user to run \`qpolicy doctor\`.`);
}

/** @param {string} output */
function parseReply(output) {
  try {
    return JSON.parse(output.trim() || "{}");
  } catch {
    throw unchecked("its reply is not JSON");
  }
}

/** @param {(string | undefined)[]} texts */
function paragraphs(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/** @param {{ directory: string, client: Client }} opencode */
export async function qpolicy({ directory, client }) {
  if (!IS_USER_WIDE && !LAUNCH.args.includes("--policies")) {
    guarded.add(directory);
  }
  let shell = process.env.SHELL;
  /** @type {Map<string, string>} The main session of each session, which for a subagent is another. */
  const mainSessions = new Map();
  /** @type {Set<string>} */
  const started = new Set();
  /** @type {Set<string>} */
  const compacted = new Set();
  /** @type {Map<string, string>} Advice on a call that goes ahead can only be given with its result. */
  const adviceByCall = new Map();

  /**
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function mainSession(id) {
    const known = mainSessions.get(id);
    if (known) {
      return known;
    }
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    const main = parent ? await mainSession(parent) : id;
    mainSessions.set(id, main);
    return main;
  }

  /** @param {string} message */
  function tellUser(message) {
    // A headless run has nowhere to show it.
    client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  /**
   * @param {string} event
   * @param {string} sessionID
   * @param {object} fields
   * @returns {Promise<Answer>}
   */
  async function ask(event, sessionID, fields) {
    if (IS_USER_WIDE && guarded.has(directory)) {
      return { refusal: "", context: "" };
    }
    const main = await mainSession(sessionID);
    const sender = { client: "opencode", session_id: main, agent_id: main === sessionID ? undefined : sessionID };
    const payload = { hook_event_name: event, ...sender, cwd: directory, ...fields };
    const reply = parseReply(await runHook(payload, directory));
    if (reply.systemMessage) {
      tellUser(reply.systemMessage);
    }
    const {
      permissionDecision = "allow",
      permissionDecisionReason,
      additionalContext,
    } = reply.hookSpecificOutput ?? {};
    const refuses = reply.decision === "block" || permissionDecision !== "allow";
    const reason = permissionDecisionReason || reply.reason || "qpolicy refuses this.";
    return { refusal: refuses ? reason : "", context: additionalContext ?? "" };
  }

  /**
   * @param {string} event
   * @param {Call} call
   * @param {object} fields
   */
  function askOfCall(event, call, fields) {
    return ask(event, call.sessionID, { tool_name: call.tool, tool_use_id: call.callID, shell, ...fields });
  }

  /** @type {typeof ask} A failure must not lock the user out, so it refuses no prompt. */
  function askOfPrompt(event, sessionID, fields) {
    return ask(event, sessionID, fields).catch((error) => {
      tellUser(error.message);
      return { refusal: "", context: "" };
    });
  }

  /** @param {string} sessionID */
  async function contextAtStart(sessionID) {
    const wasCompacted = compacted.delete(sessionID);
    if (started.has(sessionID) && !wasCompacted) {
      return "";
    }
    started.add(sessionID);
    return (await askOfPrompt("SessionStart", sessionID, { source: wasCompacted ? "compact" : "startup" })).context;
  }

  return {
    /** @param {{ shell?: string }} config */
    async config(config) {
      shell = config.shell ?? shell;
    },

    /** @param {{ event: { type: string, properties: { sessionID: string } } }} input */
    async event({ event }) {
      if (event.type === "session.compacted") {
        compacted.add(event.properties.sessionID);
      }
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {Prompt} output
     */
    async "chat.message"({ sessionID }, { message, parts }) {
      // A subagent's prompt is not the user's.
      if ((await mainSession(sessionID)) !== sessionID) {
        return;
      }
      const opening = await contextAtStart(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { refusal, context } = await askOfPrompt("UserPromptSubmit", sessionID, { prompt });
      if (refusal) {
        tellUser(refusal);
        throw new Error(refusal);
      }
      const text = paragraphs(opening, context);
      if (text) {
        // Parts are sorted by their ids, and this one belongs last.
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}q`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    /**
     * Only a throw stops the call.
     * @param {Call} call
     * @param {{ args: unknown }} output
     */
    async "tool.execute.before"(call, { args }) {
      const { refusal, context } = await askOfCall("PreToolUse", call, { tool_input: args });
      if (refusal) {
        throw new Error(paragraphs(refusal, context));
      }
      if (context) {
        adviceByCall.set(call.callID, context);
      }
    },

    /**
     * @param {Call & { args: unknown }} call
     * @param {Result | undefined} result
     */
    async "tool.execute.after"(call, result) {
      const fields = { tool_input: call.args, tool_response: { exit: result?.metadata?.exit } };
      const answer = await askOfCall("PostToolUse", call, fields).catch((error) => ({
        refusal: error.message,
        context: "",
      }));
      const text = paragraphs(adviceByCall.get(call.callID), answer.refusal, answer.context);
      adviceByCall.delete(call.callID);
      if (text && result?.content) {
        result.content.push({ type: "text", text });
      } else if (text && result) {
        result.output = paragraphs(result.output, text);
      }
    },
  };
}
