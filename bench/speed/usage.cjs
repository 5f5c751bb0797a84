// Preloaded into a measured process, which then says on descriptor 3 what it used.
if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
}
