import * as z from 'zod';

export const ApprovalSettings = z.object({});
