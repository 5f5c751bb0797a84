// The entry of dist/pages.js. It has its own copy of the dashboard's wording, so a report is in English everywhere.
// All that words a report is reached from here, since `writerVersion` is a digest of this bundle.

export { judgeReported } from '../../prove/model';
export { csvOf, latexOf } from './exports';
export { htmlOf } from './html';
export { markdownOf } from './markdown';
export { proofDocument } from './proof';
export { runDocument } from './run';
