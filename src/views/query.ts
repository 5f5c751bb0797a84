// What a page, or a client of the API, may ask for.
import * as z from 'zod';

const count = z.int().nonnegative();
/** Without a limit, a list comes whole. */
const paging = { offset: count.optional(), limit: count.optional() };
const id = z.string().min(1);

export const Query = z.discriminatedUnion('view', [
  z.object({ view: z.literal('overview') }),
  z.object({ view: z.literal('conclusion') }),
  z.object({ view: z.literal('tree'), ...paging }),
  z.object({ view: z.literal('rounds'), ...paging }),
  z.object({ view: z.literal('calls'), ...paging }),
  z.object({ view: z.literal('candidate'), id }),
  z.object({ view: z.literal('call'), id }),
]);
export type Query = z.infer<typeof Query>;
