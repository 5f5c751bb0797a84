import type { Tool } from './tool';

export const PROVE_TOOLS: Tool[] = [];
