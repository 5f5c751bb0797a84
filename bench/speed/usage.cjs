// Preloaded into a measured process, which then says on descriptor 3 what it used.
const { readFileSync, writeSync } = require('node:fs');

function usage() {
  const used = process.resourceUsage();
  // On Linux maxRSS starts from the parent's size, which would hide a smaller peak.
  if (process.platform === 'linux') used.maxRSS = Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status'))[1]);
  return used;
}

if (require('node:worker_threads').isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(usage())));
