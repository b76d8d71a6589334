// Starts `culoom --lsp` for CUDA and C++ files, beside any other language server.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function restart(): Promise<void> {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("culoom");
  const command = settings.get("path", "culoom");
  client = new LanguageClient(
    "culoom",
    "culoom",
    { command, args: ["--lsp", ...settings.get<string[]>("arguments", [])] },
    { documentSelector: ["cuda-cpp", "cpp"].map((language) => ({ scheme: "file", language })) },
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Can't run ${command}. Install culoom, or set culoom.path.`);
  }
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.commands.registerCommand("culoom.restart", restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("culoom")) await restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
