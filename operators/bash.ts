import { mkdtempSync, rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { defineOperator } from '../src/authoring/index.ts';
import { endingOptions, resultOfCommand, runVariables } from './shell-command.ts';

/** The command arrives on standard input, so that no secret in it shows in the process list. */
const READ_AND_RUN = 'exec 2>&1; IFS= read -rd "" howdah_command; eval "$howdah_command"';
/** That input is a socket, from which Bash would guess a remote login, and read `~/.bashrc`. */
const BASH_ARGS = ['--norc', '-c', READ_AND_RUN];

/** Most commands leave it empty, and one system call is cheaper than a walk, or even a thread. */
async function removeFolder(path: string): Promise<void> {
  try {
    rmdirSync(path);
  } catch {
    await rm(path, { recursive: true, force: true });
  }
}

/** Runs a Bash command or script. Its result is its last line of output. */
export const BashOperator = defineOperator({
  type: 'BashOperator',
  options: z.object({
    bashCommand: z
      .string()
      .min(1)
      .refine((command) => !command.includes('\0'), 'Bash cannot read a NUL character')
      .describe('The command, or a `.sh` file beside the DAG file.'),
    env: z.record(z.string(), z.string()).optional().describe('The whole environment.'),
    appendEnv: z.boolean().default(false).describe("Lay `env` over the worker's environment."),
    cwd: z.string().optional().describe('Where it runs. Default: a new temporary folder.'),
    ...endingOptions.shape,
  }),
  templated: ['bashCommand', 'env', 'cwd'],
  scripts: { bashCommand: 'shell' },

  async execute(options, context) {
    const inherited = options.env && !options.appendEnv ? { PATH: context.env.PATH } : context.env;
    const cwd = options.cwd
      ? resolve(context.dagDir, options.cwd)
      : mkdtempSync(join(tmpdir(), 'howdah-bash-'));

    try {
      const env = { ...inherited, ...options.env, ...runVariables(context) };
      return await resultOfCommand(options, (onStdout) =>
        context.exec('bash', BASH_ARGS, { input: options.bashCommand, env, cwd, onStdout }),
      );
    } finally {
      if (!options.cwd) await removeFolder(cwd);
    }
  },
});
