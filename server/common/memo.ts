/** For objects that never change: derives once from each, or from each of its `keyOf`. */
export function memoised<Subject extends object, Derived>(
  derive: (subject: Subject) => Derived,
  keyOf: (subject: Subject) => object = (subject) => subject,
): (subject: Subject) => Derived {
  const known = new WeakMap<object, Derived>();
  return (subject) => {
    const derived = known.get(keyOf(subject)) ?? derive(subject);
    known.set(keyOf(subject), derived);
    return derived;
  };
}
