// Every tool, once. A host lists `toolsFor` and answers with `callTool`.
import { hasRole, type Role } from '../core/requests/requester';
import { describeIssues } from '../engine/intentFiles';
import { messageOf, UsageError } from '../system/errors';
import { redactor } from '../system/secrets';
import { helpTool } from './help';
import { PROVE_TOOLS } from './prove';
import type { Caller, Tool } from './tool';

export const TOOLS: Tool[] = [helpTool(toolsFor), ...PROVE_TOOLS];

export function toolsFor(role: Role): Tool[] {
  return TOOLS.filter((tool) => hasRole(role, tool.role));
}

export interface Reply {
  /** JSON: the result, or `{error}`. */
  text: string;
  isError: boolean;
}

async function resultOf(name: string, given: unknown, caller: Caller): Promise<object> {
  const tool = toolsFor(caller.role).find((other) => other.name === name);
  if (!tool) throw new UsageError(`The role ${caller.role} has no tool ${name}. reprise_help lists those that it has.`);
  const { data: input, error } = tool.input.safeParse(given ?? {});
  if (error) throw new UsageError(`${describeIssues(error)}. See reprise_help with {"operation": "${name}"}.`);
  return tool.run(input, caller);
}

/** Never rejects. It checks the role and the arguments, whatever the host has checked. */
export async function callTool(name: string, given: unknown, caller: Caller): Promise<Reply> {
  const [ended] = await Promise.allSettled([resultOf(name, given, caller)]);
  const value = ended.status === 'fulfilled' ? ended.value : { error: messageOf(ended.reason) };
  return { text: redactor(process.env)(JSON.stringify(value)), isError: ended.status === 'rejected' };
}
