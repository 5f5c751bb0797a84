import { conformance } from '../../support/executors/conformance';
import { describeOnPosix } from '../../support/platform';

describeOnPosix('conformance of the local executor', () => conformance({}));
