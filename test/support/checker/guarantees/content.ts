import { sourcesOf } from '../../../../server/demo/argocd/requests';
import { render } from '../../../../server/demo/render';
import { bringsAborted, bringsRolledBack, overwritesPerson } from '../content/overruling';
import { fleetsFor, hadBlankRules, pastTheWaves } from '../content/waves';
import type { Guarantee } from '../guarantee';

/**
 * Whatever route content takes, it has been through the earlier waves and its own wave's gates. This knows what reached
 * each cluster, what the annotations said and what people and endpoints answered. It believes no claim in the backend's
 * records.
 */
export const content: Guarantee = {
  *onSync(sent, history) {
    const { member, request, revisions } = sent;
    const sources = sourcesOf(request.sync);
    const manifests = render(history.git, member.name, sources, revisions);
    if ('error' in manifests) return;
    const pushes = sources.map(({ repoURL, targetRevision }, index) =>
      history.head(repoURL, targetRevision).firstBecame((head) => head === revisions[index], -Infinity),
    );
    const since = Math.max(...pushes.map((time) => time ?? -Infinity));
    const isChange = !member.differences(manifests, false, sent.horizon.watched - sent.cacheLag).includes(false);
    const delivery = { ...sent, sources, manifests, isChange, since, history };

    const breaches = fleetsFor(delivery).map((fleet) => pastTheWaves(delivery, fleet));
    const pastWaves = breaches.every(Boolean) ? breaches.at(-1) : undefined;
    const others = isChange
      ? [hadBlankRules(delivery), bringsRolledBack(delivery), bringsAborted(delivery), overwritesPerson(delivery)]
      : [];
    for (const breach of [pastWaves, ...others])
      if (breach) yield `${member.name} was synced at ${revisions}, but ${breach}.`;
  },
};
