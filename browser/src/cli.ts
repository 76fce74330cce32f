// The real playwright-cli, which works in a folder of the browser's own and never sees the run's.
import { execFile } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Refusal } from "./refusal";

const COMMAND_MS = 120_000;
const OUTPUT_BYTES = 4 << 20;

export const WORK = join(tmpdir(), "work");

export interface Said {
  text: string;
  failed: boolean;
}

export class Cli {
  constructor(private readonly program: string) {
    mkdirSync(WORK, { recursive: true });
  }

  run(args: string[]): Promise<Said> {
    if (!existsSync(this.program)) throw new Refusal("no-agent", "The owner has removed the browser.");
    const env = { ...process.env, NO_UPDATE_NOTIFIER: "1" };
    const options = { cwd: WORK, env, timeout: COMMAND_MS, maxBuffer: OUTPUT_BYTES, windowsHide: true };
    return new Promise((resolve, reject) => {
      execFile(process.execPath, [this.program, ...args], options, (error, stdout, stderr) => {
        if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
          reject(new Refusal("too-large", "Its output is over 4 MiB.", "Save it with --filename."));
        } else if (error?.killed) {
          reject(new Refusal("unavailable", "It took over 2 minutes.", "`playwright-cli open` starts afresh."));
        } else
          resolve({
            text: stdout + (/^Error: (.*?)\n +at /ms.exec(stderr)?.[1]?.concat("\n") ?? stderr),
            failed: error !== null,
          });
      });
    });
  }
}
