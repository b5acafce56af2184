/** The Application that a reason is about, if that is just one. */
export function applicationAbout(about: string | undefined): string | undefined {
  return about !== undefined && /^[a-z0-9][a-z0-9.-]*$/.test(about) ? about : undefined;
}
