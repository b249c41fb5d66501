// A take can be recorded and heard, and is then dropped.

export const recordedBefore = async () => null;

export const keep = async () => ({ answer: null });
