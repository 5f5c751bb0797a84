// A proof's report: one model, with all that the checks rest on, and the document made from it.
import * as z from 'zod';
import { withScratchRepository } from '../git/scratch';
import { BundleNote, createBundle, ObjectId, portableDiff } from '../report/commits';
import { type Block, type Document, staleBlocks, type Text } from '../report/document';
import { renderingsOf, type WrittenReport, writeReport, writerVersion } from '../report/files';
import { redactAll, redactionFor } from '../report/redaction';
import { Seal, seal } from '../report/seal';
import { CheckName, Judgement, Observation, type Patch, TestCommand } from './facts';
import type { ProofSource } from './journal';
import { judgeCheck, type Seen } from './judge';
import { holds, suiteOf, verdictOf } from './state';
import { stalenessOf } from './status';
import { seenIn } from './steps';
import { baselineSentence, commandText, VERDICT_TITLES, verdictSentence } from './wording';

const texts = z.array(z.string());
const ReportedPatch = z.object({ commit: ObjectId, files: texts, added: texts, diff: z.string() });

export const ProofReport = Seal.extend({
  version: z.string(),
  verdict: z.enum(['proved', 'proved_by_exit_code', 'not_proved']),
  base: z.object({ commit: ObjectId }),
  suite: TestCommand.nullable(),
  conditions: z.object({ links: texts, pass_env: texts, timeout_s: z.number().positive() }),
  test: ReportedPatch.extend({ command: TestCommand }).nullable(),
  fix: ReportedPatch.nullable(),
  checks: z.partialRecord(CheckName, Judgement),
  /** Every check that was made, also those that were voided or tried again. */
  attempts: z.array(
    z.object({ check: CheckName, outcome: z.string(), commit: ObjectId, command_sha256: z.string().optional() }),
  ),
  runs: z.partialRecord(z.enum(['baseline', 'before', ...CheckName.options]), Observation),
  bundle: BundleNote,
});
export type ProofReport = z.infer<typeof ProofReport>;

/** Each check that the runs allow, as far as those before it hold. */
export function judgeReported(report: Pick<ProofReport, 'test' | 'fix' | 'runs' | 'attempts'>): ProofReport['checks'] {
  const { test, fix, runs, attempts } = report;
  const checks: ProofReport['checks'] = {};
  for (const name of CheckName.options) {
    if (!test || !runs.before || !runs.baseline || !runs[name] || (name !== 'red' && !fix)) break;
    checks[name] = judgeCheck(name, test, runs as Seen, ((name !== 'red' && fix) || test).commit, attempts);
    if (!holds(checks[name])) break;
  }
  return checks;
}

export async function writeProofReport(source: ProofSource, directory: string): Promise<WrittenReport> {
  const { repo, proof } = source;
  const { base, test, fix, links, pass_env, timeout_s } = proof;
  const redaction = redactionFor(repo);
  const refs = Object.entries({ base, test, fix }).flatMap(([name, one]): [string, string][] =>
    one ? [[name, one.commit]] : [],
  );
  const { note, bytes } = await createBundle(repo, base.commit, refs, redaction.secrets);
  const patchOf = async ({ commit, files, added }: Patch, parent: string) => {
    const diff = await withScratchRepository(repo, (scratch) => portableDiff(scratch, parent, commit));
    return { commit, files, added, diff };
  };
  const content = {
    kind: 'proof',
    version: await writerVersion(),
    stale: await stalenessOf(source),
    base: { commit: base.commit },
    suite: suiteOf(proof) ?? null,
    conditions: { links, pass_env, timeout_s },
    test: test ? { ...(await patchOf(test, base.commit)), command: test.command } : null,
    fix: test && fix ? await patchOf(fix, test.commit) : null,
    attempts: proof.attempts,
    runs: await seenIn(source),
    bundle: note,
  };
  const redacted = redactAll(content, redaction.text);
  // Judged after redaction, as a replay will: a fingerprint covers the messages as they are shown.
  const checks = judgeReported(redacted);
  const report = seal({ ...redacted, verdict: verdictOf(checks), checks });
  return writeReport(directory, report, await renderingsOf(documentOf(report)), bytes);
}

const MOST_LISTED = 50;
const code = (text: string) => ({ code: text });
const heading = (text: string): Block => ({ kind: 'heading', level: 2, text });

function testBlocks(title: string, tests: Judgement['tests']): Block[] {
  if (tests.length === 0) return [];
  const hasMessages = tests.some((test) => test.message);
  const rows = tests.slice(0, MOST_LISTED).map(({ id, message = '' }) => [code(id), ...(hasMessages ? [message] : [])]);
  const table: Block = { kind: 'table', columns: [{ title }, ...(hasMessages ? [{ title: 'Failure' }] : [])], rows };
  const more = tests.length - rows.length;
  return more > 0 ? [table, { kind: 'note', text: `report.json has ${more} more.` }] : [table];
}

function checkBlocks(report: ProofReport, name: CheckName, title: string): Block[] {
  const [check, run] = [report.checks[name], report.runs[name]];
  if (!check || !run) return [];
  const attempts = report.attempts.filter((attempt) => attempt.check === name).map((attempt) => attempt.outcome);
  const rows: [string, Text | undefined][] = [
    ['Outcome', [code(check.outcome), `: ${check.reason}`]],
    [
      'Seen',
      check.evidence === 'tests' ? `Each test's result, from ${run.runners.join(' and ')}` : 'Only the exit code',
    ],
    ['Fingerprint', check.fingerprint && code(check.fingerprint)],
    ['Attempts', attempts.length > 1 ? attempts.join(', ') : undefined],
  ];
  const facts = rows.filter((row): row is [string, Text] => Boolean(row[1]));
  return [heading(title), { kind: 'facts', rows: facts }, ...testBlocks('Test', check.tests)];
}

function baselineBlocks({ runs: { baseline } }: ProofReport): Block[] {
  if (!baseline) return [];
  const failing = baseline.tests.filter((test) => test.status === 'failed');
  const passed = baseline.tests.filter((test) => test.status === 'passed').length;
  const text = baselineSentence({ ...baseline, passed, failing: failing.map((test) => test.id) });
  return [
    heading('The suite on the base commit'),
    { kind: 'paragraph', text },
    ...testBlocks('Already failing', failing),
  ];
}

export function documentOf(report: ProofReport): Document {
  const { verdict, test, fix, suite, bundle } = report;
  const tone = ({ proved: 'good', proved_by_exit_code: 'warning', not_proved: 'bad' } as const)[verdict];
  const inputs = {
    'Base commit': report.base.commit,
    'With the test': test?.commit,
    'With the fix': fix?.commit,
    "The test's command": test && commandText(test.command),
    "The suite's command": suite && commandText(suite),
    "This report's sha256": report.sha256,
  };
  const patchBlocks = (title: string, patch: { diff: string } | null): Block[] =>
    patch ? [heading(title), { kind: 'diff', text: patch.diff }] : [];
  const withheld = bundle.withheld_commits.length > 0 ? ' The bundle leaves out commits that hold a secret.' : '';
  return {
    title: 'Proof of a fix',
    blocks: [
      ...staleBlocks(report.stale),
      { kind: 'callout', tone, title: VERDICT_TITLES[verdict], text: verdictSentence(report.checks) },
      {
        kind: 'facts',
        rows: Object.entries(inputs).flatMap(([label, value]): [string, Text][] =>
          value ? [[label, code(value)]] : [],
        ),
      },
      ...baselineBlocks(report),
      ...patchBlocks('The test', test),
      ...checkBlocks(report, 'red', 'Red: without the fix'),
      ...patchBlocks('The fix', fix),
      ...checkBlocks(report, 'green', 'Green: with the fix'),
      ...checkBlocks(report, 'regression', 'Regression: the suite with the fix'),
      { kind: 'note', text: ['In a clone, ', code('reprise replay report.json'), ` checks this report.${withheld}`] },
    ],
  };
}
