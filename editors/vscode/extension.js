// Starts `pexgraph lsp` once a story or Papyrus assembly is open.
const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const { promisify } = require("node:util");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const ASSEMBLY = "papyrus-assembly";
const LANGUAGES = ["story", ASSEMBLY];
// Pascal has the suffix .pas too, so a file is ours only if it has one of these lines.
const ASSEMBLY_LINE = /^[^\S\n]*\.(?:info|objectTable)\b/im;

let client; // a promise of the client, or of nothing if it could not start
let output;
const recognised = new Set(); // so that a language which the user picks afterwards stays

function settings() {
  return vscode.workspace.getConfiguration("pexgraph");
}

function serverSettings() {
  return Object.fromEntries(["namespace", "game", "encoding", "stories"].map((key) => [key, settings().get(key)]));
}

async function tellOfFailure(command, error) {
  const cause = error.code === "ENOENT" ? "was not found" : `could not be run (${(error.stderr || error.message).trim()})`;
  const message =
    `The program "${command}" ${cause}, so stories are highlighted but not checked. ` +
    "Install pexgraph, or give its full path in the setting pexgraph.path.";
  if (await vscode.window.showErrorMessage(message, "Open the Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "pexgraph.path");
  }
}

async function start() {
  const command = settings().get("path").trim().replace(/^"(.*)"$/, "$1") || "pexgraph"; // Explorer copies with quotes
  const options = { cwd: homedir() }; // Windows would look for the program in the workspace first
  try {
    await promisify(execFile)(command, ["lsp", "--help"], options);
  } catch (error) {
    void tellOfFailure(command, error);
    return undefined;
  }
  output ??= vscode.window.createOutputChannel("pexgraph", { log: true });
  const started = new LanguageClient(
    "pexgraph",
    { command, args: ["lsp"], options },
    {
      documentSelector: LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
      initializationOptions: serverSettings,
      synchronize: { configurationSection: "pexgraph" },
      outputChannel: output,
    },
  );
  return started.start().then(
    () => started,
    () => undefined, // the client has said why
  );
}

async function stop(running) {
  await (await running)?.dispose().catch(() => {}); // one that has crashed cannot be stopped
}

function restart() {
  client = stop(client).then(start);
}

function recognise(document) {
  const uri = document.uri.toString();
  const isUnsure = /\.pas$/i.test(document.fileName) && document.languageId !== ASSEMBLY && !recognised.has(uri);
  if (isUnsure && ASSEMBLY_LINE.test(document.getText())) {
    recognised.add(uri);
    void vscode.languages.setTextDocumentLanguage(document, ASSEMBLY);
  }
}

function opened(document) {
  recognise(document);
  if (LANGUAGES.includes(document.languageId)) client ??= start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("pexgraph.restart", restart),
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidSaveTextDocument(recognise),
    // A change of language is reported as a closing too.
    vscode.workspace.onDidCloseTextDocument((document) => document.isClosed && recognised.delete(document.uri.toString())),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (client && change.affectsConfiguration("pexgraph.path")) restart();
    }),
  );
  vscode.workspace.textDocuments.forEach(opened);
};

exports.deactivate = () => stop(client);
