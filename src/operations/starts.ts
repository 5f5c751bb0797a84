// An agent's request to start a run: checked, held with all that it would run, and started only as that.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { configRedactor } from '../agents/create';
import type { Config } from '../config/config';
import { loadConfig } from '../config/load';
import { CONFIG_NAME, locateConfig } from '../config/locate';
import { type Draft, draft, type Fact, WORKSPACE } from '../core/facts';
import { fold } from '../core/fold';
import { jsonFile } from '../core/format';
import { statementOf } from '../core/intent';
import { deadlineMs } from '../core/requests/policy';
import type { Requester } from '../core/requests/requester';
import { consumeIntent } from '../core/rules/intents';
import type { State } from '../core/state';
import { checkScripts } from '../doctor/files';
import { patientOf } from '../doctor/patient';
import { configNameOf, readBasis, uncommittedWarning } from '../engine/basis';
import { createHome, homeOf } from '../engine/home';
import { runDirectories } from '../engine/runs';
import { fileStart, holdStart, readStarts, type StartFields, type StoredStart } from '../engine/startFiles';
import { acquireLock, type Lock, lockHolder, WorkspaceLockedError } from '../store/lock';
import { openReader } from '../store/reader';
import { messageOf, UsageError } from '../system/errors';
import { createAtomic } from '../system/files';
import type { RequestCard } from '../views/contract';
import { amountsText, remainingCost } from '../views/requests';
import { startCard } from '../views/startCard';
import { hasChangedBasis, type Launch, planStart, runsAs, type StartPlan } from './run';
import { launchDirOf, type Place, requireConfig } from './workspace';

/** The config as it would be once written. Nothing of it is run. */
async function draftedConfig(place: Place, launchDir: string, drafted: object): Promise<Config> {
  const existing = await locateConfig(place.cwd, place.config);
  if (existing) throw new UsageError(`${existing.file} exists, and no request replaces it. Leave out "config".`);
  // Its problems would tell the agent what any JSON file holds.
  if ('config_file' in drafted) throw new UsageError('config: config_file cannot be given here. Write its keys out.');
  const file = join(await createHome(launchDir), `draft-${randomUUID()}.json`);
  await createAtomic(file, jsonFile(drafted));
  try {
    return { ...(await loadConfig({ file, launchDir })), file: join(launchDir, CONFIG_NAME) };
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(error.message.replaceAll(file, 'config')) : error;
  } finally {
    await rm(file, { force: true });
  }
}

/** The run as it would stand before its first trial. Refuses a proposal that the run would refuse. */
async function openingState(
  { config, repo, state: known, proposals, refs }: StartPlan,
  isComparison: boolean,
): Promise<State> {
  const mode = known?.mode ?? (isComparison ? 'compare' : 'search');
  const basis = await readBasis([], repo, config, mode);
  const asFact = (one: Draft): Fact => ({ ...one, local_seq: 1, wall_clock_ms: 0 });
  const state = fold(
    null,
    asFact(draft(WORKSPACE, 'run_started', { ...basis, mode, run_id: '', config_file: '', seed: 0 })),
  );
  for (const [index, fields] of proposals.entries()) {
    const intent = { kind: 'proposal', intent_id: `p${index}`, ...fields } as const;
    for (const one of consumeIntent(state, intent, refs.find(({ name }) => name === fields.ref) ?? null, 0))
      fold(state, asFact(one));
    const { reason } = state.intents.get(intent.intent_id) ?? {};
    if (reason) throw new UsageError(`The proposal "${statementOf(fields)}" would be refused. ${reason}`);
  }
  return state;
}

/** Refuses a start that could do nothing, or would share the machine with a run that is under way. */
async function checkStart(plan: StartPlan): Promise<void> {
  const { config, workspace, repo, commit, state } = plan;
  const newest = state ? workspace : (await runDirectories(config.launchDir)).at(-1);
  if (newest && (await lockHolder(newest)) && (state || !(await openReader(newest)).state?.pause)) {
    throw new UsageError(`The run in ${newest} is being carried out already.`);
  }
  if (state?.outcome) throw new UsageError(`The run in ${workspace} is finished. Set "new" to start another.`);
  if (state?.pause && !hasChangedBasis(state, config, commit)) {
    throw new UsageError(
      `The run in ${workspace} is paused: ask for a ${state.pause.action}, or set "new" to start another.`,
    );
  }
  if (state?.baseline.frozen) return;
  const patient = await patientOf({ config, settings: config.settings, repo, commit, workspace });
  const faults = checkScripts(patient).filter(({ pause }) => pause);
  if (faults.length > 0) throw new UsageError(faults.map(({ message, remedy }) => `${message} ${remedy}`).join('\n'));
}

function otherCommands({ settings: { executor, gate }, implementer, model, reviewer }: Config): [string, string[]][] {
  const named = Object.entries({
    'executor.evaluate': executor.evaluate,
    'executor.screen': executor.screen?.command,
    ...Object.fromEntries(gate.checks.map((argv, index) => [`gate.checks[${index}]`, argv])),
    candidate: implementer?.command,
    model: model?.command,
    'approvals.reviewer': reviewer?.kind === 'classifier' ? null : reviewer?.command,
  });
  return named.flatMap(([key, command]): [string, string[]][] => (command?.length ? [[key, command]] : []));
}

function reviewerText({ settings }: Config): string | null {
  const allow = settings.approvals?.reviewer?.allow;
  if (!allow) return null;
  const { grant, ...counts } = allow;
  const others = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? `${count} × ${kind}` : []));
  return `An automatic reviewer may allow, without you: ${[amountsText(grant), ...others].filter(Boolean).join('; ') || 'nothing'}.`;
}

async function checkedPlan(place: Place, launchDir: string, fields: StartFields): Promise<StartPlan> {
  const config = fields.config ? await draftedConfig(place, launchDir, fields.config) : await requireConfig(place);
  const plan = await planStart({ ...place, fresh: fields.new, refs: fields.refs }, config);
  await checkStart(plan);
  return plan;
}

/** Holds the request, in place of any earlier one. Throws a `UsageError` if the start would fail. */
export async function requestStart(
  place: Place,
  intent_id: string,
  fields: StartFields,
  requested_by: Requester,
): Promise<StoredStart> {
  const launchDir = await launchDirOf(place);
  const plan = await checkedPlan(place, launchDir, fields);
  const { config, workspace, repo, commit, refs, state, pin } = plan;
  // An agent that could declare secrets could have any part of its own config masked.
  const redact = configRedactor(fields.config ? undefined : config);
  const placed_at_ms = Date.now();
  const start: StoredStart = {
    kind: 'start',
    intent_id,
    placed_at_ms,
    expires_at_ms: placed_at_ms + deadlineMs(config.settings),
    requested_by,
    fields,
    pin,
    details: {
      workspace: relative(launchDir, workspace),
      resumes: state !== null,
      commit,
      refs: refs.map(({ name, commit }) => ({ name, commit })),
      config_file: configNameOf(config),
      writes_config: fields.config !== undefined,
      command: (state?.baseline.frozen ? state : config).settings.executor.command.map(redact),
      other_commands: otherCommands(config).map(([key, command]) => ({ key, command: command.map(redact) })),
      config: redact(jsonFile(runsAs(config))),
      reviewer: reviewerText(config),
      uncommitted: await uncommittedWarning(workspace, repo, config),
    },
    cost: remainingCost(state?.baseline.frozen ? state : await openingState(plan, fields.refs !== undefined)),
    status: 'held',
    reason: null,
    decided_by: null,
  };
  await holdStart(launchDir, start);
  for (const other of await readStarts(launchDir)) {
    if (other.status !== 'held' || other.placed_at_ms >= placed_at_ms) continue;
    await fileStart(launchDir, { ...other, status: 'refused', reason: `${intent_id} took its place.` });
  }
  return start;
}

async function carryOut(launchDir: string, start: StoredStart, launch: Launch): Promise<void> {
  const { intent_id, requested_by, fields, pin, details } = start;
  const file = resolve(launchDir, details.config_file);
  const place = { cwd: launchDir, workspace: resolve(launchDir, details.workspace) };
  const isDrafted = fields.config && !existsSync(file);
  const plan = await checkedPlan({ ...place, config: isDrafted ? undefined : file }, launchDir, {
    ...fields,
    config: isDrafted ? fields.config : undefined,
  });
  if (plan.pin !== pin)
    throw new UsageError('The config, the commit or a ref has changed since the request. Ask again.');
  if (fields.config && isDrafted) await createAtomic(file, jsonFile(fields.config));
  const approved = { pin, start: { intent_id, requested_by, reason: fields.reason, commit: details.commit } };
  await launch({ ...place, config: file, fresh: fields.new, refs: fields.refs, approved });
}

/** One answer at a time, or a second would find the run under way, and call the start refused. */
async function lockAnswers(launchDir: string): Promise<Lock> {
  return acquireLock(join(homeOf(launchDir), 'answers')).catch((error) => {
    if (!(error instanceof WorkspaceLockedError)) throw error;
    const { pid, host } = error.holder;
    throw new UsageError(
      `Process ${pid} on ${host} is answering a request to start already. "reprise intents list" shows the result.`,
    );
  });
}

/** A start that can no longer be what its card showed is refused. */
export async function answerStart(
  launchDir: string,
  seen: StoredStart,
  refusal: string | undefined,
  launch: Launch,
): Promise<StoredStart> {
  const lock = await lockAnswers(launchDir);
  try {
    const start = (await readStarts(launchDir)).find(({ intent_id }) => intent_id === seen.intent_id) ?? seen;
    if (start.status !== 'held')
      throw new UsageError(`${start.intent_id} is ${start.status} already. ${start.reason ?? ''}`.trim());
    const reason =
      refusal ??
      (await carryOut(launchDir, start, launch).then(
        () => null,
        (error) => `It was approved, but not started. ${messageOf(error)}`,
      ));
    return await fileStart(launchDir, {
      ...start,
      status: reason ? 'refused' : 'applied',
      reason,
      decided_by: 'person',
    });
  } finally {
    await lock.release();
  }
}

export async function startCards(place: Place): Promise<RequestCard[]> {
  return (await readStarts(await launchDirOf(place))).map(startCard);
}
