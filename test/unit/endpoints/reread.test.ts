import { HttpEndpoints } from '../../../server/endpoints/http-endpoints';
import { followEndpointsFile, readEndpointsFile } from '../../../server/endpoints/settings-file';
import { VirtualClock } from '../../support/simulated/virtual-clock';
import { plain, useBench } from './bench';
import { notification } from './samples';

const { serve, write, atEnd } = useBench();

function follow(settings: object) {
  const edit = (endpoints: object) => write('endpoints.json', JSON.stringify({ projects: ['*'], endpoints }));
  const file = readEndpointsFile(edit(settings));
  const clock = new VirtualClock();
  const log = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };
  const endpoints = new HttpEndpoints(file, { log });
  const onNames = jest.fn();
  endpoints.onNames(onNames);
  atEnd(() => endpoints.close());
  atEnd(
    followEndpointsFile(file, { clock, log }, (read) => read.problems.length === 0 && endpoints.update(read.endpoints)),
  );
  return { endpoints, edit, log, onNames, pass: () => clock.advance(10_000) };
}

test('an endpoint is added, moved and removed without a restart', async () => {
  const [first, second] = [await serve(plain(200)), await serve(plain(200))];
  const { endpoints, edit, onNames, pass } = follow({});
  const outcomeAfter = async (settings: object) => {
    edit(settings);
    await pass();
    return (await endpoints.tell('chat', notification('a'))).outcome;
  };
  expect(await outcomeAfter({ chat: { url: first.url } })).toBe('delivered');
  expect(await outcomeAfter({ chat: { url: second.url } })).toBe('delivered');
  expect(onNames).toHaveBeenCalledTimes(1);
  expect(await outcomeAfter({})).toBe('later');
  expect([first.received.length, second.received.length, onNames.mock.calls.length]).toEqual([1, 1, 2]);
});

test('a mistake is logged once and changes nothing, and a secret may come after the file that names it', async () => {
  const { url } = await serve(plain(200));
  const { endpoints, edit, log, pass } = follow({ chat: { url } });
  edit({ chat: { url }, pager: { url: { file: 'pager-url' } } });
  await pass();
  expect(log.error.mock.calls).toEqual([[{}, expect.stringMatching(/stay as they were.*url of pager cannot be read/)]]);
  expect([...endpoints.names]).toEqual(['chat']);
  write('pager-url', url);
  await pass();
  expect([...endpoints.names]).toEqual(['chat', 'pager']);
});
