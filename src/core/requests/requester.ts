import * as z from 'zod';

/** From the least to the most: each may do all that those before it may. */
export const Role = z.enum(['observer', 'proposer', 'operator']);
export type Role = z.infer<typeof Role>;

export function hasRole(role: Role, least: Role): boolean {
  return Role.options.indexOf(role) >= Role.options.indexOf(least);
}
