import { describeRunner } from '../support/proofs';

describeRunner('unittest', ['python3', '-m', 'unittest', '-v']);
