import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import express from 'express';
import { preferLeader, readFromLeader, requireLeader } from '../../../server/api/routes/forward';

const servers = [];
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

async function listen(handler) {
  const server = createServer(handler);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** It answers with its name and what it was sent. */
async function replica(name: string, state: { leads?: boolean; leader?: string } = {}) {
  const leadership = { isLeading: () => state.leads === true, leaderUrl: () => state.leader };
  const app = express()
    .get('/', preferLeader(leadership))
    .get('/list', readFromLeader(leadership))
    .post('/', requireLeader(leadership), express.json())
    .use(({ body, headersDistinct }, response) =>
      response.json({ name, body, users: headersDistinct['argocd-user-id'] }),
    )
    .use((error, _request, response, next) =>
      error.code ? response.status(error.status).json({ code: error.code }) : next(error),
    );
  return { state, url: await listen(app) };
}

async function ask({ url }, method: string, headers = {}) {
  const outgoing = send(url, { method, agent: false, headers: { 'Content-Type': 'application/json', ...headers } });
  const [answer] = await once(outgoing.end(method === 'POST' ? '{"comment":"é"}' : undefined), 'response');
  return JSON.parse(Buffer.concat(await answer.toArray()).toString());
}

test('a follower passes on the body, and a repeated header as repeated', async () => {
  const leader = await replica('leader', { leads: true });
  const follower = await replica('follower', { leader: leader.url });
  expect(await ask(follower, 'POST', { 'Argocd-User-Id': ['a', 'b'] })).toEqual({
    name: 'leader',
    body: { comment: 'é' },
    users: ['a', 'b'],
  });
  expect(await ask(follower, 'GET')).toEqual({ name: 'leader' });
});

test('two replicas that each take the other for the leader pass a request only once', async () => {
  const [first, second] = [await replica('first'), await replica('second')];
  [first.state.leader, second.state.leader] = [second.url, first.url];
  expect(await ask(first, 'GET')).toEqual({ name: 'second' });
  expect(await ask(first, 'POST')).toEqual({ code: 'not-ready' });
});

test('a leader that is silent or drops the request leaves the read to the follower, and an action in doubt', async () => {
  const follower = await replica('follower', { leader: await listen(() => undefined) });
  expect(await ask(follower, 'GET')).toEqual({ name: 'follower' });
  follower.state.leader = await listen((request) => request.destroy());
  expect(await ask(follower, 'GET')).toEqual({ name: 'follower' });
  expect(await ask(follower, 'POST')).toEqual({ code: 'outcome-unknown' });
});

test('an action waits for an election, but not for ever', async () => {
  const candidate = await replica('candidate');
  expect(await ask(candidate, 'POST')).toEqual({ code: 'not-ready' });
  setTimeout(() => (candidate.state.leads = true), 200);
  expect(await ask(candidate, 'POST')).toMatchObject({ name: 'candidate' });
});

test('the list of sets is the leader’s, or there is none', async () => {
  const leader = await replica('leader', { leads: true });
  const follower = await replica('follower', { leader: leader.url });
  const list = { url: `${follower.url}/list` };
  expect(await ask(list, 'GET')).toEqual({ name: 'leader' });
  follower.state.leader = await listen((request) => request.destroy());
  expect(await ask(list, 'GET')).toEqual({ code: 'not-ready' });
});
