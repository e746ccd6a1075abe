// The parts of a conform adapter that know no engine. An adapter describes its engine in an
// `Engine`, and calls `serve`. otlp.ts exports spans, and alone needs other packages.
export {outcome} from './actions.ts';
export {Case, type Engine, Frame, type State, Unsupported} from './case.ts';
export {evaluate, mapValues} from './expressions.ts';
export type * from './protocol.ts';
export {errorRecord, makeError} from './records.ts';
export {serve} from './serve.ts';
export {body, runSteps} from './steps.ts';
