// The entry of dist/pages.js. It has its own copy of the dashboard's wording, so a report is in English everywhere.

export { csvOf, latexOf } from './exports';
export { htmlOf } from './html';
export { markdownOf } from './markdown';
export { runDocument } from './run';
