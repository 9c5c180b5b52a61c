/** Fetching types. */
import { getLasting, path } from "./api.js";

/** @typedef {{build_id: string, kind: string, name: string | null, id?: string}} Wanted */

/** @param {Wanted} type */
export const typeRoute = ({ build_id, kind, name }) =>
  path`/buildid/${build_id}/types/${kind}/${name ?? "-"}`;

/**
 * @param {Wanted} type
 * @returns {Promise<import("./shapes.js").Type>}
 */
export const getType = (type) => getLasting(typeRoute(type), { id: type.id });
