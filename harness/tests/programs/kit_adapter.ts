// An adapter on the TypeScript kit, whose engine runs one node and wraps any error.
import {body, outcome, serve} from '../../../adapter/kits/typescript/src/index.ts';

await serve({
  source: import.meta.url,
  greeting: {engine: {name: 'small', version: '1'}, features: ['graph']},
  actions: {
    invoke: (action, current) => {
      console.log('a stray line');
      const node = body(current.plan.graphs!['@root'].nodes[0].steps!, current);
      const wrap = (cause: unknown) => Promise.reject(new Error('the node failed', {cause}));
      return outcome(
          current, async () => ({...action.state, ...await node(action.state).catch(wrap)}));
    },
  },
});
