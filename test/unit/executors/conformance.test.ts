import { conformance } from '../../support/executors/conformance';

(process.platform === 'win32' ? describe.skip : describe)('conformance of the local executor', () => conformance({}));
