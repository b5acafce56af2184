/** RFC 3229: a request that names this in `A-IM` may get a difference from the answer that has its `If-None-Match`. */
export const DIFFERENCE = 'waves-difference';
export const IM_USED = 226;
