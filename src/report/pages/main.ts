// The entry of dist/pages.js. It has its own copy of the dashboard's wording, so a report is in English everywhere.
export { htmlOf } from './html';
export { runDocument } from './run';
