import { describeRunner } from '../support/proofs';

describeRunner('unittest', ['python3', '-m', 'unittest', '-v']);
describeRunner('node:test', ['node', '--test', '--test-reporter=dot']);
