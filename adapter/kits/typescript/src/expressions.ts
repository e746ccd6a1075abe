// Evaluates the plan's expressions.
import {isDeepStrictEqual} from 'node:util';

import {type Engine, type Frame, Unsupported} from './case.ts';
import type {Expression} from './protocol.ts';

export function mapValues<From, To>(object: Record<string, From>, change: (value: From) => To) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

/** Unlike in JavaScript, an empty list or object is false. */
export function isTrue(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : !!value;
}

function member(container: any, key: string|number): unknown {
  if (Array.isArray(container))
    return typeof key === 'number' ? container.at(key) ?? null : null;
  const has = typeof container === 'object' && container !== null && Object.hasOwn(container, key);
  return has ? container[key] : null;
}

const operators: NonNullable<Engine['operators']> = {
  'state': (frame) => ({...frame.state}),
  'update': (frame) => ({...frame.update}),
  'var': (frame, name) => member(frame.variables, name),
  'probes': (frame, name) => (frame.case.result.probes ?? [])
                                 .filter((probe) => probe.name === name)
                                 .map((probe) => probe.value),
  'run': (frame) => frame.case.run,
  'calls': (frame) => frame.calls,
  'get': (_, container, ...keys) => keys.reduce(member, container),
  '==': (_, a, b) => isDeepStrictEqual(a, b),
  '<': (_, a, b) => a < b,
  'in': (_, value, list) => list.some((item: unknown) => isDeepStrictEqual(item, value)),
  '+': (_, a, b) => Array.isArray(a) ? [...a, ...b] : a + b,
  '*': (_, a, b) => a * b,
  '//': (_, a, b) => Math.floor(a / b),
  'len': (_, container) => Object.keys(container).length,
  'text': (_, ...parts) =>
      parts.map((part) => typeof part === 'string' ? part : JSON.stringify(part)).join(''),
  'fail': (_, message) => {
    throw new Error(message);
  },
};

export function evaluate(expression: Expression, frame: Frame): any {
  const value = (operand: unknown) => evaluate(operand as Expression, frame);
  if (expression === null || typeof expression !== 'object')
    return expression;
  if (!Array.isArray(expression))
    return mapValues(expression, value);
  const [name, ...operands] = expression;
  if (name === 'quote')
    return structuredClone(operands[0]);
  if (name === 'if')
    return value(operands[isTrue(value(operands[0])) ? 1 : 2]);
  const operator = frame.case.engine.operators?.[name] ?? operators[name];
  if (!operator)
    throw frame.case.fault = new Unsupported(`operator ${name}`);
  return operator(frame, ...operands.map(value));
}
