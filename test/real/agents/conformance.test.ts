import { conforms } from '../../support/agents/conformance';
import { KINDS } from './kinds';

for (const kind of KINDS) conforms(kind);
