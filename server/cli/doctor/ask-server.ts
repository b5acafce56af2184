import { versionOf } from '../../client/argo';
import { createLister } from '../../client/client';
import { pathOf, type Send } from '../../client/http';
import { Trouble } from '../../client/trouble';
import { faultOf } from '../remote/fault';
import { known, Unread, type Read, type ServerFacts } from './checks/facts';

/** Sends only GETs. */
export async function askServer(connection: Read<Send>): Promise<ServerFacts> {
  const ask = async <Value>(get: (send: Send) => Promise<Value>): Promise<Read<Value>> => {
    try {
      return await get(known(connection));
    } catch (error) {
      return error instanceof Unread ? error : new Unread(faultOf(error).message);
    }
  };
  const [version, isProxyOn, extensions, request] = await Promise.all([
    ask(readVersion),
    ask(probeProxy),
    ask(readExtensions),
    ask(listSets),
  ]);
  return { version, isProxyOn, extensions, request };
}

async function readVersion(send: Send): Promise<string> {
  const version = await versionOf(send);
  if (!/^v?\d+\.\d+\.\d+/.test(version)) throw new Unread('argocd-server does not tell its version.');
  return version;
}

/** The proxy refuses a request that names no Application, and so shows itself even where there is none. */
async function probeProxy(send: Send): Promise<boolean> {
  const { status, text } = await send(pathOf(['extensions', 'waves', '']));
  if (status === 400 && text.startsWith('Invalid headers')) return true;
  if (status === 404) return false;
  throw new Unread(`argocd-server answers HTTP ${status} at /extensions/waves/.`);
}

async function readExtensions(send: Send): Promise<string> {
  const { status, text } = await send('extensions.js');
  if (status !== 200)
    throw new Unread(`argocd-server answers HTTP ${status} at /extensions.js.`, 'Its log may say why.');
  return text;
}

async function listSets(send: Send): Promise<Trouble | { sets: number }> {
  try {
    return { sets: (await createLister(() => send)({})(new AbortController().signal)).total };
  } catch (error) {
    if (error instanceof Trouble) return error;
    throw error;
  }
}
